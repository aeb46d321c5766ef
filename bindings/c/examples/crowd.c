// Walks a crowd, publishes it to a feed, and reads the feed back.
//
// Usage: crowd CLIP FEED
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "afterswing.h"

enum { CHARACTERS = 200, FRAMES = 30 };

static void check(AfterswingStatus status) {
    if (status != AFTERSWING_STATUS_OK) {
        fprintf(stderr, "error: %s\n", afterswing_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s CLIP FEED\n", argv[0]);
        return 2;
    }
    const char *files[] = {argv[1]};
    AfterswingCrowdOptions options = {.capacity = CHARACTERS, .files = files, .file_count = 1};
    AfterswingCrowd *crowd;
    check(afterswing_crowd_new(&options, &crowd));
    check(afterswing_crowd_publish_to_feed(crowd, argv[2]));

    AfterswingSpawn spawns[CHARACTERS];
    double velocities[3 * CHARACTERS] = {0};
    uint64_t ids[CHARACTERS];
    for (int index = 0; index < CHARACTERS; index++) {
        spawns[index] = afterswing_default_spawn();
        spawns[index].root.position[0] = index;
        spawns[index].play.time = index / 64.0;
        velocities[3 * index + 2] = 1.25;
    }
    check(afterswing_crowd_spawn(crowd, CHARACTERS, spawns, ids));
    check(afterswing_crowd_set_velocities(crowd, CHARACTERS, ids, velocities));

    AfterswingFrame frame;
    size_t events = 0;
    for (int index = 0; index < FRAMES; index++) {
        check(afterswing_crowd_advance(crowd, 1.0 / 30.0, NULL));
        check(afterswing_crowd_frame(crowd, &frame));
        events += frame.event_count;
    }
    printf("%zu events in %" PRIu64 " steps\n", events, frame.step + 1);
    afterswing_crowd_free(crowd);

    // This half could be another process.
    AfterswingFeed *feed;
    check(afterswing_feed_open(argv[2], &feed));
    check(afterswing_feed_read(feed, true, &frame));
    size_t row = afterswing_row(ids[7]), joint = frame.joints - 1;
    const char *name = afterswing_feed_name(feed, AFTERSWING_NAMES_JOINTS, joint);
    printf("character 7 is at z = %.2f m, with %s %.2f m up\n", frame.roots[row].position[2], name,
           frame.poses[row * frame.joints + joint].position[1]);
    afterswing_feed_free(feed);
    return 0;
}
