// What the first release's header laid down, on a 64-bit machine. This only has to compile.
#include "afterswing.h"

#define SIZE(type, bytes) _Static_assert(sizeof(type) == bytes, #type)
#define FIELD(type, field, offset, bytes) \
    _Static_assert(offsetof(type, field) == offset && sizeof(((type *)0)->field) == bytes, #field)
#define VALUE(name, value) _Static_assert(name == value, #name)

SIZE(AfterswingPlay, 48);
FIELD(AfterswingPlay, clip, 0, 4);
FIELD(AfterswingPlay, once, 4, 4);
FIELD(AfterswingPlay, time, 8, 8);
FIELD(AfterswingPlay, speed, 16, 8);
FIELD(AfterswingPlay, fade, 24, 8);

SIZE(AfterswingRoot, 56);
FIELD(AfterswingRoot, position, 0, 24);
FIELD(AfterswingRoot, rotation, 24, 32);

SIZE(AfterswingSpawn, 128);
FIELD(AfterswingSpawn, root, 0, 56);
FIELD(AfterswingSpawn, play, 56, 48);
FIELD(AfterswingSpawn, scale, 104, 4);

SIZE(AfterswingTransform, 32);
FIELD(AfterswingTransform, position, 0, 12);
FIELD(AfterswingTransform, scale, 12, 4);
FIELD(AfterswingTransform, rotation, 16, 16);

SIZE(AfterswingCrowdOptions, 152);
FIELD(AfterswingCrowdOptions, capacity, 0, 8);
FIELD(AfterswingCrowdOptions, files, 8, 8);
FIELD(AfterswingCrowdOptions, file_count, 16, 8);
FIELD(AfterswingCrowdOptions, config_path, 24, 8);
FIELD(AfterswingCrowdOptions, config_text, 32, 8);
FIELD(AfterswingCrowdOptions, unit, 40, 8);
FIELD(AfterswingCrowdOptions, up, 48, 8);
FIELD(AfterswingCrowdOptions, forward, 56, 8);
FIELD(AfterswingCrowdOptions, fps, 64, 8);
FIELD(AfterswingCrowdOptions, skeleton, 72, 8);
FIELD(AfterswingCrowdOptions, threads, 80, 8);

SIZE(AfterswingAdvance, 40);
FIELD(AfterswingAdvance, steps, 0, 4);
FIELD(AfterswingAdvance, alpha, 8, 8);
FIELD(AfterswingAdvance, dropped_seconds, 16, 8);

SIZE(AfterswingEvent, 40);
FIELD(AfterswingEvent, step, 0, 8);
FIELD(AfterswingEvent, id, 8, 8);
FIELD(AfterswingEvent, kind, 16, 4);
FIELD(AfterswingEvent, region, 20, 4);
FIELD(AfterswingEvent, magnitude, 24, 4);
FIELD(AfterswingEvent, direction, 28, 12);

SIZE(AfterswingFrame, 184);
FIELD(AfterswingFrame, step, 0, 8);
FIELD(AfterswingFrame, time, 8, 8);
FIELD(AfterswingFrame, capacity, 16, 8);
FIELD(AfterswingFrame, joints, 24, 8);
FIELD(AfterswingFrame, regions, 32, 8);
FIELD(AfterswingFrame, poses, 40, 8);
FIELD(AfterswingFrame, roots, 48, 8);
FIELD(AfterswingFrame, ids, 56, 8);
FIELD(AfterswingFrame, flags, 64, 8);
FIELD(AfterswingFrame, energies, 72, 8);
FIELD(AfterswingFrame, stages, 80, 8);
FIELD(AfterswingFrame, skinning, 88, 8);
FIELD(AfterswingFrame, events, 96, 8);
FIELD(AfterswingFrame, event_count, 104, 8);
FIELD(AfterswingFrame, events_dropped, 112, 8);

SIZE(AfterswingFeedState, 40);
FIELD(AfterswingFeedState, published, 0, 8);
FIELD(AfterswingFeedState, missed, 8, 8);
FIELD(AfterswingFeedState, writer, 16, 4);

VALUE(AFTERSWING_STATUS_OK, 0);
VALUE(AFTERSWING_STATUS_NO_FRAME, 1);
VALUE(AFTERSWING_STATUS_BAD_POINTER, -1);
VALUE(AFTERSWING_STATUS_BAD_ARGUMENT, -2);
VALUE(AFTERSWING_STATUS_BAD_SETTING, -3);
VALUE(AFTERSWING_STATUS_STALE_ID, -4);
VALUE(AFTERSWING_STATUS_LIMIT, -5);
VALUE(AFTERSWING_STATUS_BAD_FILE, -6);
VALUE(AFTERSWING_STATUS_IO, -7);
VALUE(AFTERSWING_STATUS_PANIC, -8);
VALUE(AFTERSWING_WRITER_LIVE, 0);
VALUE(AFTERSWING_WRITER_FINISHED, 1);
VALUE(AFTERSWING_WRITER_DEAD, 2);
VALUE(AFTERSWING_WRITER_RESTARTED, 3);
VALUE(AFTERSWING_DETAIL_FULL, 0);
VALUE(AFTERSWING_DETAIL_POSE_ONLY, 1);
VALUE(AFTERSWING_DETAIL_ASLEEP, 2);
VALUE(AFTERSWING_FLAG_ALIVE, 1);
VALUE(AFTERSWING_FLAG_TELEPORTED, 2);
VALUE(AFTERSWING_FLAG_POSE_CUT, 4);
VALUE(AFTERSWING_FLAG_HISTORY_RESET, 8);
VALUE(AFTERSWING_FLAG_DERIVATIVES_SUPPRESSED, 16);
VALUE(AFTERSWING_FLAG_ASLEEP, 32);
VALUE(AFTERSWING_FLAG_NON_FINITE, 64);
VALUE(AFTERSWING_NAMES_JOINTS, 0);
VALUE(AFTERSWING_NAMES_REGIONS, 1);
VALUE(AFTERSWING_NAMES_EVENT_KINDS, 2);
VALUE(AFTERSWING_NAMES_CLIPS, 3);
VALUE(AFTERSWING_NAMES_WARNINGS, 4);
VALUE(AFTERSWING_STAGE_STARTING_POSE, 0);
VALUE(AFTERSWING_STAGE_ANTICIPATION, 1);
VALUE(AFTERSWING_STAGE_ACTION, 2);
VALUE(AFTERSWING_STAGE_OVERSHOOT, 3);
VALUE(AFTERSWING_STAGE_RECOIL, 4);
VALUE(AFTERSWING_STAGE_SETTLE, 5);
