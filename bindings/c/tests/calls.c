// Every call does its job, and misuse gives a status and a message.
//
// Usage: calls CLIP FEED. It leaves in FEED what `afterswing run CLIP --characters 40 --steps 20` would.
#undef NDEBUG
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "afterswing.h"

#define OK(call) assert((call) == AFTERSWING_STATUS_OK)
#define FAILS(call, status, words) \
    assert((call) == AFTERSWING_STATUS_##status && strstr(afterswing_last_error(), words))

static void misuse_is_refused(const char *clip) {
    const char *files[] = {"missing.bvh"};
    AfterswingCrowdOptions options = {.capacity = 2, .files = files, .file_count = 1, .threads = 1};
    AfterswingCrowd *crowd = NULL;
    FAILS(afterswing_crowd_new(NULL, &crowd), BAD_POINTER, "options is null");
    FAILS(afterswing_crowd_new(&options, NULL), BAD_POINTER, "crowd is null");
    FAILS(afterswing_crowd_new(&options, &crowd), IO, "missing.bvh");
    files[0] = clip;
    options.config_text = "simulation.fixed_rate_hz = 1000";
    FAILS(afterswing_crowd_new(&options, &crowd), BAD_SETTING, "15 to 240");
    options.config_text = NULL;
    options.capacity = 4000000000u;
    FAILS(afterswing_crowd_new(&options, &crowd), LIMIT, "limit");
    assert(crowd == NULL && afterswing_crowd_name(NULL, AFTERSWING_NAMES_JOINTS, 0) == NULL);
    FAILS(afterswing_crowd_step(NULL), BAD_POINTER, "crowd is null");
    afterswing_crowd_free(NULL);

    options.capacity = 2;
    options.forward = "y";
    FAILS(afterswing_crowd_new(&options, &crowd), BAD_FILE, "up or down");
    options.forward = NULL;
    options.skeleton = "missing.glb";
    FAILS(afterswing_crowd_new(&options, &crowd), IO, "missing.glb");
    options.skeleton = NULL;
    options.fps = 62;
    OK(afterswing_crowd_new(&options, &crowd));
    assert(afterswing_crowd_clip_duration(crowd, 0) == 0.5);
    AfterswingFrame frame;
    AfterswingFeed *feed;
    AfterswingSpawn spawn = afterswing_default_spawn(), odd = spawn;
    odd.play.reserved[1] = 1;
    uint64_t id;
    double not_a_number = NAN;
    assert(afterswing_crowd_frame(crowd, &frame) == AFTERSWING_STATUS_NO_FRAME);
    FAILS(afterswing_crowd_spawn(crowd, 1, &spawn, NULL), BAD_POINTER, "ids is null");
    FAILS(afterswing_crowd_spawn(crowd, 1, &odd, &id), BAD_ARGUMENT, "reserved");
    OK(afterswing_crowd_spawn(crowd, 1, &spawn, &id));
    OK(afterswing_crowd_set_roots(crowd, 0, NULL, NULL));
    FAILS(afterswing_crowd_set_roots(crowd, 1, &id, NULL), BAD_POINTER, "roots is null");
    FAILS(afterswing_crowd_set_speeds(crowd, 1, &id, &not_a_number), BAD_ARGUMENT, "NaN");
    FAILS(afterswing_crowd_despawn(crowd, SIZE_MAX, &id), BAD_ARGUMENT, "entries");
    FAILS(afterswing_crowd_set_details(crowd, 1, &id, &(uint32_t){7}), BAD_ARGUMENT, "no detail 7");
    OK(afterswing_crowd_despawn(crowd, 1, &id));
    FAILS(afterswing_crowd_play(crowd, 1, &id, &spawn.play), STALE_ID, "not in this crowd");
    FAILS(afterswing_feed_open(clip, &feed), BAD_FILE, "not an afterswing feed");
    afterswing_crowd_free(crowd);
}

static AfterswingFrame stepped(AfterswingCrowd *crowd) {
    AfterswingFrame frame;
    OK(afterswing_crowd_step(crowd));
    OK(afterswing_crowd_frame(crowd, &frame));
    return frame;
}

static void each_setter_shows_in_the_frame(void) {
    AfterswingCrowdOptions options = {.capacity = 1, .threads = 1};
    AfterswingCrowd *crowd;
    OK(afterswing_crowd_new(&options, &crowd));
    assert(strcmp(afterswing_crowd_name(crowd, AFTERSWING_NAMES_CLIPS, 1), "walk") == 0);
    assert(!afterswing_crowd_name(crowd, AFTERSWING_NAMES_CLIPS, 8) && afterswing_crowd_parents(crowd)[0] == -1);
    assert(afterswing_crowd_skeleton_joints(crowd) == 64 && afterswing_crowd_clip_duration(crowd, 8) == -1);
    OK(afterswing_crowd_populate(crowd, 0));
    uint64_t id = stepped(crowd).ids[0];

    AfterswingRoot far = {{50, 0, 0}, {0, 0, 0, 1}}, near = {{50, 0, 0.5}, {0, 0, 0, 1}};
    AfterswingPlay walk = afterswing_default_play(1);
    double still = 0, heading = 90;
    float scale = 2;
    OK(afterswing_crowd_teleport(crowd, 1, &id, &far, false));
    assert(stepped(crowd).flags[0] == (AFTERSWING_FLAG_ALIVE | AFTERSWING_FLAG_TELEPORTED | AFTERSWING_FLAG_HISTORY_RESET));
    OK(afterswing_crowd_set_roots(crowd, 1, &id, &near));
    assert(stepped(crowd).roots[0].position[2] == 0.5);
    OK(afterswing_crowd_release_roots(crowd, 1, &id));
    OK(afterswing_crowd_play(crowd, 1, &id, &walk));
    double reached = stepped(crowd).roots[0].position[2];
    OK(afterswing_crowd_set_speeds(crowd, 1, &id, &still));
    OK(afterswing_crowd_set_headings(crowd, 1, &id, &heading));
    OK(afterswing_crowd_set_scales(crowd, 1, &id, &scale));
    AfterswingFrame frame = stepped(crowd);
    assert(reached > 0.5 && fabs(frame.roots[0].position[2] - reached) < 1e-9);
    assert(frame.roots[0].rotation[1] > 0.02 && frame.poses[0].scale == 2 && !frame.skinning);

    AfterswingTransform pose[64];
    for (int joint = 0; joint < 64; joint++) pose[joint] = (AfterswingTransform){{0, 3, 0}, 1, {0, 0, 0, 1}};
    FAILS(afterswing_crowd_set_local_poses(crowd, 1, &id, 63, pose), BAD_ARGUMENT, "64 joints");
    OK(afterswing_crowd_set_local_poses(crowd, 1, &id, 64, pose));
    assert(stepped(crowd).poses[0].position[1] == 6);
    OK(afterswing_crowd_set_details(crowd, 1, &id, &(uint32_t){AFTERSWING_DETAIL_ASLEEP}));
    AfterswingAdvance done;
    OK(afterswing_crowd_advance(crowd, 2.5 / 60, &done));
    assert(done.steps == 2 && fabs(done.alpha - 0.5) < 1e-6);
    AfterswingFrame last = stepped(crowd);
    assert(last.flags[0] == (AFTERSWING_FLAG_ALIVE | AFTERSWING_FLAG_ASLEEP));
    OK(afterswing_crowd_previous_frame(crowd, &frame));
    assert(frame.step == last.step - 1 && fabs(frame.time - last.step / 60.0) < 1e-9);
    afterswing_crowd_free(crowd);
}

static void misuse_of_a_live_crowd_changes_nothing(void) {
    AfterswingCrowdOptions options = {.capacity = 2, .threads = 1};
    options.config_text = "signals.custom_signal_names = ['Hit']";
    AfterswingCrowd *crowd;
    AfterswingPool *pool;
    OK(afterswing_pool_new(1, &pool));
    FAILS(afterswing_crowd_new_in_pool(&options, pool, &crowd), BAD_ARGUMENT, "no count of threads");
    options.threads = 0;
    OK(afterswing_crowd_new_in_pool(&options, pool, &crowd));
    afterswing_pool_free(pool);
    AfterswingSpawn spawn = afterswing_default_spawn();
    uint64_t ids[2] = {0, 0};
    OK(afterswing_crowd_spawn(crowd, 1, &spawn, ids));

    const uint8_t *bytes;
    size_t size;
    uint8_t before[1 << 16];
    OK(afterswing_crowd_snapshot(crowd, &bytes, &size));
    assert(size <= sizeof before);
    memcpy(before, bytes, size);

    uint32_t handle, details[2] = {9, 9};
    float magnitudes[2] = {1, 1}, directions[6] = {0};
    AfterswingSource source = {.kind = AFTERSWING_SOURCE_KIND_JUMP};
    AfterswingAgent twins[2] = {afterswing_default_agent(5), afterswing_default_agent(5)};
    AfterswingGround *ground;
    AfterswingOwner *owner;
    FAILS(afterswing_crowd_find(crowd, AFTERSWING_NAMES_SIGNALS, "Hot", &handle), BAD_ARGUMENT, "closest: \"Hit\"");
    FAILS(afterswing_crowd_find(crowd, 99, "Hit", &handle), BAD_ARGUMENT, "list 99");
    FAILS(afterswing_crowd_send_signals(crowd, 1, ids, 1, magnitudes, directions), BAD_ARGUMENT, "no custom signal 1");
    FAILS(afterswing_crowd_send_signals(crowd, 2, ids, 0, magnitudes, directions), STALE_ID, "not in this crowd");
    FAILS(afterswing_crowd_send_signals(crowd, 1, ids, 0, magnitudes, NULL), BAD_POINTER, "directions is null");
    FAILS(afterswing_crowd_details(crowd, 2, ids, details), STALE_ID, "not in this crowd");
    assert(details[0] == 9);
    FAILS(afterswing_crowd_ids(crowd, 0, NULL), BAD_ARGUMENT, "do not fit");
    FAILS(afterswing_crowd_mark_actions(crowd, 1, ids, 7), BAD_ARGUMENT, "no mark 7");
    FAILS(afterswing_crowd_set_items(crowd, 1, ids, &(int32_t){-2}), BAD_ARGUMENT, "no item -2");
    FAILS(afterswing_crowd_add_sources(crowd, 1, ids, 0, &source), BAD_ARGUMENT, "duration of 0");
    source.kind = 4;
    FAILS(afterswing_crowd_add_sources(crowd, 1, ids, 0, &source), BAD_ARGUMENT, "kind of source 4");
    FAILS(afterswing_crowd_follow(crowd, 2, twins, 0.1), BAD_ARGUMENT, "listed twice");
    FAILS(afterswing_crowd_configure_warp(crowd, "movement.gravity = 1"), BAD_ARGUMENT, "only [warp]");
    FAILS(afterswing_crowd_restore(crowd, size / 2, before), BAD_ARGUMENT, "snapshot");
    FAILS(afterswing_crowd_finish_recorder(crowd), BAD_ARGUMENT, "not being recorded");
    FAILS(afterswing_crowd_set_simd(crowd, "mmx"), BAD_ARGUMENT, "mmx");
    FAILS(afterswing_movement_state_read(0, NULL, NULL, NULL), BAD_ARGUMENT, "damaged");
    FAILS(afterswing_ground_height_field(0, 0, 1, SIZE_MAX, 2, magnitudes, &ground), BAD_ARGUMENT, "entries");
    FAILS(afterswing_ground_from_function(NULL, NULL, &ground), BAD_POINTER, "surfaces is null");
    FAILS(afterswing_ground_load("missing.glb", NULL, &ground), IO, "missing.glb");
    OK(afterswing_owner_new(ids[0], &owner));
    FAILS(afterswing_owner_end_input(owner, crowd), BAD_ARGUMENT, "no input has begun");
    afterswing_owner_free(owner);

    OK(afterswing_crowd_snapshot(crowd, &bytes, &size));
    assert(memcmp(before, bytes, size) == 0);
    const char *toml;
    OK(afterswing_crowd_config(crowd, &toml));
    assert(strstr(toml, "\"Hit\""));
    afterswing_crowd_free(crowd);
}

static void step_and_free_in_a_fork(AfterswingCrowd *crowd) {
    pid_t child = fork();
    if (child == 0) {
        stepped(crowd);
        afterswing_crowd_free(crowd);
        // What the parent's threads held is never freed here, and a leak check at exit would say so.
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void a_feed_holds_the_crowds_frames(const char *clip, const char *path) {
    AfterswingCrowdOptions options = {.capacity = 40, .files = &clip, .file_count = 1, .threads = 2};
    AfterswingCrowd *crowd;
    AfterswingFeed *feed;
    AfterswingFrame copy;
    AfterswingFeedState state;
    OK(afterswing_crowd_new(&options, &crowd));
    OK(afterswing_crowd_populate(crowd, 0));
    OK(afterswing_crowd_publish_to_feed(crowd, path));
    OK(afterswing_feed_open(path, &feed));
    for (int step = 0; step < 20; step++) {
        assert(afterswing_feed_read(feed, false, &copy) == AFTERSWING_STATUS_NO_FRAME);
        AfterswingFrame frame = stepped(crowd);
        OK(afterswing_feed_read(feed, false, &copy));
        assert(memcmp(copy.poses, frame.poses, frame.capacity * frame.joints * sizeof *frame.poses) == 0);
        assert(copy.event_count == frame.event_count && copy.step == frame.step);
    }
    step_and_free_in_a_fork(crowd);
    OK(afterswing_feed_state(feed, &state));
    assert(state.published == 20 && state.writer == AFTERSWING_WRITER_LIVE);
    afterswing_crowd_free(crowd);
    OK(afterswing_feed_state(feed, &state));
    assert(state.published == 20 && state.missed == 0 && state.writer == AFTERSWING_WRITER_FINISHED);
    assert(afterswing_feed_parents(feed)[1] == 0);
    afterswing_feed_free(feed);
}

int main(int argc, char **argv) {
    assert(argc == 3 && strchr(afterswing_version(), '.'));
    misuse_is_refused(argv[1]);
    each_setter_shows_in_the_frame();
    misuse_of_a_live_crowd_changes_nothing();
    a_feed_holds_the_crowds_frames(argv[1], argv[2]);
    return 0;
}
