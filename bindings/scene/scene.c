// The scene of scene.rs, call for call.
#include <stdio.h>
#include <stdlib.h>

#include "afterswing.h"

enum { TICKS = 60, JOINTS = 64, CAPACITY = 8 };
static const double TICK = 1.0 / 40.0;

static FILE *answers;
static char config_path[4096], ground_path[4096];

#define OK(call) check(call, __LINE__)
#define ADD(...) fwrite((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}), 1, answers)

static void check(AfterswingStatus status, int line) {
    if (status != AFTERSWING_STATUS_OK) {
        fprintf(stderr, "line %d: %s\n", line, afterswing_last_error());
        exit(1);
    }
}

static void add_root(AfterswingRoot root) { fwrite(&root, sizeof root, 1, answers); }

static void add_floats(const float *values, size_t count) {
    for (size_t index = 0; index < count; index++) ADD(values[index]);
}

static uint32_t find(const AfterswingCrowd *crowd, AfterswingNames list, const char *name) {
    uint32_t handle;
    OK(afterswing_crowd_find(crowd, list, name, &handle));
    return handle;
}

static void ramp(void *user, size_t count, const double *points, double *heights, double *normals) {
    (void)normals;
    for (size_t index = 0; index < count; index++) heights[index] = points[3 * index + 2] / *(double *)user;
}

static void wall(void *user, size_t count, AfterswingMove *moves) {
    (void)user;
    for (size_t index = 0; index < count; index++) {
        if (moves[index].to[2] > 1.5) moves[index].to[2] = 1.5;
    }
}

static AfterswingRoot at(double x, double z) { return (AfterswingRoot){{x, 0, z}, {0, 0, 0, 1}}; }

static void set_ground(AfterswingCrowd *crowd, int tick) {
    static double run = 16;
    const double floor[] = {-50, 0.125, -50, 0, 0.125, 90, 90, 0.125, -50};
    const float heights[] = {0, 0.25, 0.125, 0.5, 0, 0.25};
    AfterswingGround *ground = NULL;
    switch (tick / 10) {
    case 0: OK(afterswing_ground_plane((double[]){0, 0, 0}, (double[]){0, 1, 0.0625}, &ground)); break;
    case 1: OK(afterswing_ground_height_field(-20, -30, 40, 3, 2, heights, &ground)); break;
    case 2: OK(afterswing_ground_mesh(1, floor, &ground)); break;
    case 3: OK(afterswing_ground_load(ground_path, &(AfterswingGroundOptions){0}, &ground)); break;
    case 4: OK(afterswing_ground_from_function(ramp, &run, &ground)); break;
    }
    if (ground) {
        double height, normal[3];
        OK(afterswing_ground_surfaces(ground, 1, (double[]){1, 2, 3}, &height, normal));
        ADD(height, normal[0], normal[1], normal[2]);
    }
    OK(afterswing_crowd_set_ground(crowd, ground));
    afterswing_ground_free(ground);
}

static void follow(AfterswingCrowd *crowd, int tick) {
    double gone = tick / 32.0;
    AfterswingAgent walker = afterswing_default_agent(700), runner = afterswing_default_agent(0);
    walker.position[0] = -2;
    walker.position[2] = gone;
    walker.on_ground = true;
    walker.heading = 10;
    runner.position[0] = -4 - 2 * gone;
    runner.heading = -90;
    runner.velocity[0] = -2.5;
    runner.scale = 0.75;
    runner.agent_type = (int32_t)find(crowd, AFTERSWING_NAMES_AGENT_TYPES, "runner");
    walker.has_heading = runner.has_heading = true;
    walker.seed = runner.seed = 3;
    OK(afterswing_crowd_follow(crowd, tick < 40 ? 2 : 1, (AfterswingAgent[]){walker, runner}, TICK));
}

static void direct(AfterswingCrowd *crowd, const uint64_t *ids, int tick, AfterswingTagSource *tags) {
    const uint64_t *second = ids + 1, *third = ids + 2, *fourth = ids + 3;
    uint32_t hit = find(crowd, AFTERSWING_NAMES_SIGNALS, "Hit");
    uint32_t tail = find(crowd, AFTERSWING_NAMES_MODULES, "tail");
    uint32_t head = find(crowd, AFTERSWING_NAMES_REGIONS, "Head");
    uint32_t sprinting = find(crowd, AFTERSWING_NAMES_TAGS, "State.Sprinting");
    uint32_t wave = find(crowd, AFTERSWING_NAMES_TAGS, "Action.Wave");
    AfterswingTransform pose[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) pose[joint] = (AfterswingTransform){{0, 0.125, 0}, 1, {0, 0, 0, 1}};

    if (tick == 2) {
        OK(afterswing_crowd_send_signals(crowd, 2, ids, hit, (float[]){0.5, 1}, (float[]){1, 0, 0, 0, 3, 4}));
        OK(afterswing_crowd_hold_signals(crowd, 1, third, hit, (float[]){0.25}));
        OK(afterswing_crowd_set_responses(crowd, 2, ids, tail, (float[]){0.75, 0.125}));
        OK(afterswing_crowd_set_ground_distances(crowd, 1, third, (float[]){0.5}));
        OK(afterswing_crowd_set_authored_stages(crowd, 2, ids, head, (double[]){2.5, 1.25}, (float[]){0.5, 1}));
        OK(afterswing_crowd_set_items(crowd, 3, ids, (int32_t[]){1, -1, 0}));
        OK(afterswing_crowd_set_overlay_poses(crowd, 1, third, JOINTS, pose));
        OK(afterswing_crowd_set_aim_pitches(crowd, 2, ids, (double[]){20, -10}));
    } else if (tick == 5) {
        OK(afterswing_crowd_play_montages(crowd, 1, second, 0, (double[]){1.25}));
        OK(afterswing_crowd_set_next_section(crowd, ids[1], "raise"));
        OK(afterswing_crowd_add_tag(crowd, 2, ids, sprinting));
        OK(afterswing_crowd_bind_tags(crowd, 1, fourth, tags));
        OK(afterswing_crowd_set_controller_pitches(crowd, 1, ids, (double[]){-30}));
        OK(afterswing_crowd_set_velocities(crowd, 1, ids, (double[]){1, 0, 1}));
        OK(afterswing_crowd_set_headings(crowd, 1, ids, (double[]){15}));
        OK(afterswing_crowd_set_translation_scales(crowd, 1, third, (double[]){0.5}));
        AfterswingPresentationRequest requests[3];
        OK(afterswing_crowd_play_presentations(crowd, 3, ids, wave, requests));
        for (int index = 0; index < 3; index++) ADD(requests[index].answer, requests[index].instance);
    } else if (tick == 11) {
        OK(afterswing_tag_source_add(tags, "State.Sprinting"));
        OK(afterswing_crowd_mark_actions(crowd, 2, ids, AFTERSWING_ACTION_MARK_START));
        OK(afterswing_crowd_report_collisions(crowd, 1, ids));
        OK(afterswing_crowd_set_modules_enabled(crowd, 2, ids, tail, (bool[]){false, true}));
        OK(afterswing_crowd_jump_to_section(crowd, ids[1], "hit"));
        OK(afterswing_crowd_set_warp_velocities(crowd, 1, third, (double[]){1, 0, 1, 0, 0, 1}));
        AfterswingSource push = {.vector = {1, 0, 0}, .seconds = 0.25, .curve = {(double[]){0, 1, 1, 0.5}, 2},
                                 .additive = true, .finish = AFTERSWING_FINISH_CLAMP, .finish_speed = 0.25};
        AfterswingSource dash = {.kind = AFTERSWING_SOURCE_KIND_MOVE_TO, .vector = {7, 0, 1}, .seconds = 0.5,
                                 .priority = 2};
        AfterswingSource blast = {.kind = AFTERSWING_SOURCE_KIND_RADIAL, .vector = {5, 0, 0}, .radius = 4, .speed = 2,
                                  .falloff = {(double[]){0, 1, 1, 0}, 2}, .finish = AFTERSWING_FINISH_SET,
                                  .finish_velocity = {0, 0, -1}};
        OK(afterswing_crowd_add_sources(crowd, 1, third, 1, &push));
        OK(afterswing_crowd_add_sources(crowd, 1, fourth, 1, &dash));
        OK(afterswing_crowd_add_sources(crowd, 1, fourth, 2, &blast));
    } else if (tick == 17) {
        OK(afterswing_crowd_seek_montage(crowd, ids[1], 0.125));
        OK(afterswing_crowd_set_source_targets(crowd, 1, fourth, 1, (double[]){7, 0, -1}));
        OK(afterswing_crowd_set_warps_enabled(crowd, 2, ids, (bool[]){false, true}));
        OK(afterswing_crowd_reset_warps(crowd, 1, third));
        OK(afterswing_crowd_set_roots(crowd, 1, ids, (AfterswingRoot[]){at(0.5, 1)}));
        OK(afterswing_crowd_set_speeds(crowd, 1, third, (double[]){1.5}));
        OK(afterswing_crowd_set_scales(crowd, 1, third, (float[]){1.25}));
    } else if (tick == 25) {
        AfterswingRoot motion;
        OK(afterswing_crowd_consume_root_motions(crowd, 1, ids, &motion));
        add_root(motion);
        OK(afterswing_tag_source_remove(tags, "State.Sprinting"));
        OK(afterswing_crowd_configure_warp(crowd, "[warp]\nroot_bone = 'Hips'\nrotation_interp_speed = 2.0"));
        OK(afterswing_crowd_release_roots(crowd, 1, ids));
        OK(afterswing_crowd_stop_montages(crowd, 1, second));
        OK(afterswing_crowd_stop_presentations(crowd, 1, ids));
        OK(afterswing_crowd_remove_tag(crowd, 1, ids, sprinting));
        AfterswingSource jump = {.kind = AFTERSWING_SOURCE_KIND_JUMP, .vector = {0, 0, -1}, .height = 0.5,
                                 .seconds = 0.25, .finish = AFTERSWING_FINISH_KEEP};
        OK(afterswing_crowd_add_sources(crowd, 1, third, 1, &jump));
        OK(afterswing_crowd_set_simd(crowd, "portable"));
    } else if (tick == 35) {
        OK(afterswing_crowd_remove_sources(crowd, 1, fourth, 2));
        OK(afterswing_crowd_unbind_tags(crowd, 1, fourth));
        OK(afterswing_crowd_set_ground_distances(crowd, 1, third, NULL));
        OK(afterswing_crowd_set_authored_stages(crowd, 1, ids, head, NULL, (float[]){0}));
        OK(afterswing_crowd_set_controller_pitches(crowd, 1, ids, NULL));
        OK(afterswing_crowd_set_translation_scales(crowd, 1, third, NULL));
        OK(afterswing_crowd_set_warp_velocities(crowd, 1, third, NULL));
        AfterswingPlay jump = {.clip = find(crowd, AFTERSWING_NAMES_CLIPS, "jump"), .once = 1, .time = 0.125,
                               .speed = 2, .fade = 0.25};
        OK(afterswing_crowd_play(crowd, 1, ids, &jump));
        OK(afterswing_crowd_teleport(crowd, 1, second, (AfterswingRoot[]){at(9, -3)}, true));
    } else if (tick == 45) {
        const uint32_t details[] = {AFTERSWING_DETAIL_POSE_ONLY, AFTERSWING_DETAIL_ASLEEP};
        OK(afterswing_crowd_set_details(crowd, 2, ids, details));
        OK(afterswing_crowd_set_local_poses(crowd, 1, fourth, JOINTS, pose));
        OK(afterswing_crowd_despawn(crowd, 1, ids + 4));
    }
}

static void ask(const AfterswingCrowd *crowd, uint64_t id) {
    AfterswingPhase phase;
    float weight;
    bool is_enabled;
    OK(afterswing_crowd_phases(crowd, 1, &id, 1, &phase));
    OK(afterswing_crowd_responses(crowd, 1, &id, 1, &weight));
    OK(afterswing_crowd_modules_enabled(crowd, 1, &id, 1, &is_enabled));
    ADD(phase.stage, phase.progress, phase.strength);
    add_floats(phase.action_axis, 3);
    ADD(phase.cycle, phase.dominant, phase.authored, phase.action_energy, phase.preparation_energy, phase.trend);
    ADD(weight, is_enabled);

    uint32_t detail;
    AfterswingRoot root;
    AfterswingPlaying playing;
    AfterswingMontagePosition montage;
    bool has_source;
    AfterswingMovement moved;
    AfterswingWarp warp;
    OK(afterswing_crowd_details(crowd, 1, &id, &detail));
    OK(afterswing_crowd_roots(crowd, 1, &id, &root));
    OK(afterswing_crowd_playing(crowd, 1, &id, &playing));
    OK(afterswing_crowd_montages(crowd, 1, &id, &montage));
    OK(afterswing_crowd_has_sources(crowd, 1, &id, 1, &has_source));
    OK(afterswing_crowd_movements(crowd, 1, &id, &moved));
    OK(afterswing_crowd_warps(crowd, 1, &id, &warp));
    ADD(detail);
    add_root(root);
    ADD(playing.clip, playing.time, playing.speed, montage.montage, montage.section, montage.time, has_source);
    ADD(moved.velocity[0], moved.velocity[1], moved.velocity[2], moved.falling);
    ADD(moved.ground_distance, moved.ground_height, moved.ground_age, warp.applied, warp.target, warp.enabled);

    uint32_t count;
    bool is_bound;
    int32_t item, held_pose;
    AfterswingOverlay overlay;
    double pitch;
    AfterswingPresentation action;
    OK(afterswing_crowd_tag_counts(crowd, 1, &id, 2, &count));
    OK(afterswing_crowd_has_tag_sources(crowd, 1, &id, &is_bound));
    OK(afterswing_crowd_items(crowd, 1, &id, &item));
    OK(afterswing_crowd_held_poses(crowd, 1, &id, &held_pose));
    OK(afterswing_crowd_overlays(crowd, 1, &id, &overlay));
    OK(afterswing_crowd_view_pitches(crowd, 1, &id, &pitch));
    OK(afterswing_crowd_presentations(crowd, 1, &id, &action));
    ADD(count, is_bound, afterswing_crowd_properties(crowd)[afterswing_row(id)], item, held_pose);
    ADD(overlay.blend_time, overlay.blend_weight, overlay.pitch_weight);
    ADD(overlay.min_pitch_degrees, overlay.max_pitch_degrees, pitch);
    ADD(action.instance, action.item, action.tag, action.blends[0], action.blends[1]);
    ADD(action.time, action.duration, action.terminal);
}

static AfterswingCrowd *new_crowd(const AfterswingPool *pool, uint64_t *ids) {
    AfterswingCrowd *crowd;
    AfterswingCrowdOptions options = {.capacity = CAPACITY, .config_path = config_path};
    OK(afterswing_crowd_new_in_pool(&options, pool, &crowd));
    for (int index = 0; index < 5; index++) {
        AfterswingSpawn spawn = {.root = at(2 * index, 0), .play = afterswing_default_play(1), .scale = 1};
        OK(afterswing_crowd_spawn(crowd, 1, &spawn, ids + index));
    }
    return crowd;
}

static void play(const AfterswingPool *pool) {
    uint64_t ids[5];
    AfterswingCrowd *crowd = new_crowd(pool, ids);
    AfterswingTagSource *tags;
    AfterswingFrame frame;
    const char *notes;
    OK(afterswing_tag_source_new(&tags));
    OK(afterswing_crowd_gait_notes(crowd, &notes, NULL));
    puts(notes);
    OK(afterswing_crowd_start_recorder(crowd, "discarded", 0));
    OK(afterswing_crowd_discard_recorder(crowd));
    OK(afterswing_crowd_start_recorder(crowd, "recording", 2 * TICKS));
    OK(afterswing_crowd_name_agents(crowd, 1, (uint64_t[]){700}, (const char *[]){"walker"}));
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick % 10 == 0) set_ground(crowd, tick);
        follow(crowd, tick);
        direct(crowd, ids, tick, tags);
        AfterswingAdvance advance;
        AfterswingCrowdState state;
        uint64_t runner, everyone[CAPACITY];
        bool is_there;
        OK(afterswing_crowd_advance_against(crowd, TICK, wall, NULL, &advance));
        OK(afterswing_crowd_state(crowd, &state));
        OK(afterswing_crowd_frame(crowd, &frame));
        OK(afterswing_crowd_agents(crowd, 1, (uint64_t[]){0}, &runner));
        OK(afterswing_crowd_contains(crowd, 1, ids + 4, &is_there));
        OK(afterswing_crowd_ids(crowd, CAPACITY, everyone));
        ADD(advance.steps, advance.alpha, state.len, frame.event_count, runner, is_there);
        for (size_t index = 0; index < state.len; index++) ask(crowd, everyone[index]);
    }
    OK(afterswing_crowd_finish_recorder(crowd));

    const uint8_t *snapshot;
    size_t size;
    OK(afterswing_crowd_snapshot(crowd, &snapshot, &size));
    OK(afterswing_crowd_step(crowd));
    OK(afterswing_crowd_restore(crowd, size, snapshot));
    OK(afterswing_crowd_step(crowd));
    OK(afterswing_crowd_frame(crowd, &frame));
    add_floats(frame.properties, frame.capacity * frame.property_count);
    add_floats(frame.preparations, frame.capacity * frame.regions);
    add_floats(frame.trends, frame.capacity * frame.regions);
    add_floats(frame.responses, frame.capacity * frame.modules);
    OK(afterswing_crowd_snapshot(crowd, &snapshot, &size));
    FILE *file = fopen("snapshot", "wb");
    fwrite(snapshot, 1, size, file);
    fclose(file);
    afterswing_crowd_free(crowd);
    afterswing_tag_source_free(tags);

    AfterswingExportOptions options = afterswing_default_export_options();
    options.start = 0.25;
    options.end = 1;
    options.ids = (uint64_t[]){2, 700};
    options.id_count = 2;
    options.tolerance = 0.01;
    AfterswingExported exported;
    OK(afterswing_export("recording", "scene.glb", &options, &exported));
    ADD(exported.characters, exported.frames, exported.keys);
}

static void replicate(const AfterswingPool *pool) {
    uint64_t ids[5];
    AfterswingCrowd *server = new_crowd(pool, ids), *client = new_crowd(pool, ids);
    AfterswingOwner *owner;
    AfterswingProxy *proxy;
    OK(afterswing_owner_new(ids[0], &owner));
    OK(afterswing_proxy_new(ids[1], &proxy));
    AfterswingSource push = {.vector = {3, 0, 0}, .additive = true};
    OK(afterswing_crowd_add_sources(server, 2, ids, 0, (AfterswingSource[]){push, push}));
    for (uint64_t now = 0; now < 20; now++) {
        if (now == 4) {
            OK(afterswing_crowd_set_velocities(server, 1, ids, (double[]){0, 0, -2}));
            OK(afterswing_owner_begin_input(owner, client, now));
            OK(afterswing_crowd_set_velocities(client, 1, ids, (double[]){0, 0, -2}));
            OK(afterswing_owner_end_input(owner, client));
        }
        const uint8_t *state;
        size_t size;
        AfterswingRoot roots[2];
        OK(afterswing_crowd_export_movement(server, ids[0], &state, &size));
        OK(afterswing_crowd_step(server));
        OK(afterswing_crowd_step(client));
        if (now % 3 == 0) {
            uint64_t step;
            bool was_corrected;
            OK(afterswing_movement_state_read(size, state, &step, roots));
            OK(afterswing_owner_correct(owner, client, size, state, now + 1, wall, NULL, &was_corrected));
            ADD(step);
            add_root(roots[0]);
            ADD(was_corrected);
            OK(afterswing_crowd_export_movement(server, ids[1], &state, &size));
            OK(afterswing_proxy_receive(proxy, client, size, state));
            OK(afterswing_proxy_update(proxy, client, now + 1, wall, NULL));
        }
        OK(afterswing_crowd_roots(client, 2, ids, roots));
        add_root(roots[0]);
        add_root(roots[1]);
    }
    afterswing_owner_free(owner);
    afterswing_proxy_free(proxy);
    afterswing_crowd_free(server);
    afterswing_crowd_free(client);
}

static void retarget(const AfterswingPool *pool, const char *clip) {
    AfterswingCrowdOptions options = {.capacity = 1, .files = &clip, .file_count = 1, .skeleton = clip,
                                      .unit = "0.005", .config_text = "retarget.mode = 'always'"};
    AfterswingCrowd *crowd;
    OK(afterswing_crowd_new_in_pool(&options, pool, &crowd));
    size_t joints = afterswing_crowd_skeleton_joints(crowd);
    for (size_t joint = 0; joint < joints; joint++) ADD(afterswing_crowd_joint_source(crowd, 0, joint) != NULL);
    AfterswingSpawn spawn = afterswing_default_spawn();
    AfterswingFrame frame;
    uint64_t id;
    OK(afterswing_crowd_spawn(crowd, 1, &spawn, &id));
    OK(afterswing_crowd_step(crowd));
    OK(afterswing_crowd_frame(crowd, &frame));
    add_floats((const float *)frame.poses, 8 * joints);
    afterswing_crowd_free(crowd);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    snprintf(config_path, sizeof config_path, "%s/scene.toml", argv[1]);
    snprintf(ground_path, sizeof ground_path, "%s/ground.asc", argv[1]);
    answers = fopen("answers", "wb");
    AfterswingPool *pool;
    OK(afterswing_pool_new(2, &pool));
    play(pool);
    replicate(pool);
    retarget(pool, argv[2]);
    afterswing_pool_free(pool);
    return fclose(answers);
}
