// afterswing: a batch engine for secondary character motion. See docs/c.md.
// Generated from bindings/c/src by cbindgen. `AFTERSWING_UPDATE_DOCS=1 cargo test -p afterswing-c` rewrites it.
//
// Units are metres and seconds, with Y up and +Z forward. Strings are UTF-8. A pointer may be null only
// where that is said, or if its count is 0; otherwise a null one is an error. A pointer that is not null
// must be valid. One thread at a time may use a crowd or a feed. A call that fails has changed nothing.

#ifndef AFTERSWING_H
#define AFTERSWING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. `afterswing_last_error` has the cause of a failure.
enum AfterswingStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The call worked.
  AFTERSWING_STATUS_OK = 0,
  // There is no frame, or no new one. This is not a failure.
  AFTERSWING_STATUS_NO_FRAME = 1,
  // A pointer is null, or is not aligned.
  AFTERSWING_STATUS_BAD_POINTER = -1,
  // An argument cannot be used.
  AFTERSWING_STATUS_BAD_ARGUMENT = -2,
  // A setting is unknown or out of range.
  AFTERSWING_STATUS_BAD_SETTING = -3,
  // An id names nobody in this crowd. Another crowd's id is not always caught.
  AFTERSWING_STATUS_STALE_ID = -4,
  // A size is past a limit of the engine or the machine.
  AFTERSWING_STATUS_LIMIT = -5,
  // A file's content cannot be used.
  AFTERSWING_STATUS_BAD_FILE = -6,
  // The operating system refused.
  AFTERSWING_STATUS_IO = -7,
  // A bug in the library. Free the crowd or the feed.
  AFTERSWING_STATUS_PANIC = -8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingStatus AfterswingStatus;
#else
typedef int32_t AfterswingStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has become of a feed's writer.
enum AfterswingWriter
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The writer holds the feed open.
  AFTERSWING_WRITER_LIVE = 0,
  // The writer closed the feed.
  AFTERSWING_WRITER_FINISHED = 1,
  // The writer ended without closing the feed.
  AFTERSWING_WRITER_DEAD = 2,
  // Another writer has put a new feed at the path. Open that to follow it.
  AFTERSWING_WRITER_RESTARTED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingWriter AfterswingWriter;
#else
typedef uint32_t AfterswingWriter;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much work a character gets.
enum AfterswingDetail
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Everything that is configured.
  AFTERSWING_DETAIL_FULL = 0,
  // No secondary motion and no analysis.
  AFTERSWING_DETAIL_POSE_ONLY = 1,
  // Its clip and its root stand still.
  AFTERSWING_DETAIL_ASLEEP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingDetail AfterswingDetail;
#else
typedef uint32_t AfterswingDetail;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened to a character in a step.
enum AfterswingFlag
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A character holds the row.
  AFTERSWING_FLAG_ALIVE = 1,
  // The character's root jumped.
  AFTERSWING_FLAG_TELEPORTED = 2,
  // The character's pose jumped.
  AFTERSWING_FLAG_POSE_CUT = 4,
  // The character's secondary motion started again.
  AFTERSWING_FLAG_HISTORY_RESET = 8,
  // The analysis ignored this step's motion.
  AFTERSWING_FLAG_DERIVATIVES_SUPPRESSED = 16,
  // The character sleeps.
  AFTERSWING_FLAG_ASLEEP = 32,
  // The character's state was not finite, and was reset.
  AFTERSWING_FLAG_NON_FINITE = 64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingFlag AfterswingFlag;
#else
typedef uint32_t AfterswingFlag;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A list of names.
enum AfterswingNames
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The joints of a frame.
  AFTERSWING_NAMES_JOINTS = 0,
  // The regions.
  AFTERSWING_NAMES_REGIONS = 1,
  // The kinds of event.
  AFTERSWING_NAMES_EVENT_KINDS = 2,
  // A crowd's clips. A feed has none.
  AFTERSWING_NAMES_CLIPS = 3,
  // What was odd about a crowd's files and settings. A feed has none.
  AFTERSWING_NAMES_WARNINGS = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingNames AfterswingNames;
#else
typedef uint32_t AfterswingNames;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a region is in an action.
enum AfterswingStage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The region is at rest, between cycles.
  AFTERSWING_STAGE_STARTING_POSE = 0,
  // The region winds up for an action.
  AFTERSWING_STAGE_ANTICIPATION = 1,
  // The region makes its stroke, up to the peak.
  AFTERSWING_STAGE_ACTION = 2,
  // The region carries on past the peak.
  AFTERSWING_STAGE_OVERSHOOT = 3,
  // The region comes back against the action.
  AFTERSWING_STAGE_RECOIL = 4,
  // The region comes to rest.
  AFTERSWING_STAGE_SETTLE = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingStage AfterswingStage;
#else
typedef uint32_t AfterswingStage;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Characters that share a skeleton, its clips and a config.
typedef struct AfterswingCrowd AfterswingCrowd;

// A reader of a feed. It never holds the writer up.
typedef struct AfterswingFeed AfterswingFeed;

// A clip to play, and how. Start from `afterswing_default_play`.
typedef struct AfterswingPlay {
  // The clip, as an index into the names of clips.
  uint32_t clip;
  // Not 0 to hold the last frame instead of looping.
  uint32_t once;
  // The seconds into the clip to start at.
  double time;
  // A factor on the clip's pace. 1 is its own.
  double speed;
  // The seconds to crossfade from what was playing.
  double fade;
  // Must be zero.
  uint64_t reserved[2];
} AfterswingPlay;

// A character's place in the world.
typedef struct AfterswingRoot {
  // The root's position in world space, in metres.
  double position[3];
  // The root's rotation in world space, as a quaternion x y z w.
  double rotation[4];
} AfterswingRoot;

// A new character. Start from `afterswing_default_spawn`.
typedef struct AfterswingSpawn {
  // Where the character stands, in world space.
  struct AfterswingRoot root;
  // What the character plays.
  struct AfterswingPlay play;
  // A factor on the character's size. 1 is the skeleton's own.
  float scale;
  // Must be zero.
  uint64_t reserved[2];
} AfterswingSpawn;

// A joint's transform: in model space in a frame, and relative to its parent in a pushed pose.
typedef struct AfterswingTransform {
  // The joint's position, in metres.
  float position[3];
  // The joint's scale, which is the same on all axes.
  float scale;
  // The joint's rotation, as a quaternion x y z w.
  float rotation[4];
} AfterswingTransform;

// What a crowd is made from. All but `capacity` may be left zero.
typedef struct AfterswingCrowdOptions {
  // The most characters that the crowd holds.
  size_t capacity;
  // Animation files, of which the first gives the skeleton. With none, the standard scene's creature.
  const char *const *files;
  // The number of entries in `files`.
  size_t file_count;
  // A TOML config's path. With no config, chains and regions are guessed from the joints' names,
  // and a VRM file's own springs replace the chains.
  const char *config_path;
  // A TOML config's text, in place of `config_path`.
  const char *config_text;
  // The files' unit: m, dm, cm, mm, in, cmu or a number of metres. Null reads or detects it.
  const char *unit;
  // The files' up axis: y or z. Null reads or detects it.
  const char *up;
  // The axis that the files' rest pose faces along, such as z or -y. Null detects it.
  const char *forward;
  // The files' frames per second. 0 reads it.
  double fps;
  // A file that gives the skeleton, in place of the first.
  const char *skeleton;
  // How many threads the crowd steps on. 0 means one per core.
  size_t threads;
  // Must be zero.
  uint64_t reserved[8];
} AfterswingCrowdOptions;

// What `afterswing_crowd_advance` did.
typedef struct AfterswingAdvance {
  // How many fixed steps ran.
  uint32_t steps;
  // The share of a step that has passed since the last, for a renderer to blend by.
  double alpha;
  // The seconds that were dropped, because catching up would have taken too many steps.
  double dropped_seconds;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingAdvance;

// A signal, or a region's entry into a stage.
typedef struct AfterswingEvent {
  // The number of the step in which the event happened.
  uint64_t step;
  // The id of the event's character.
  uint64_t id;
  // The event's kind, as an index into the names of event kinds.
  uint32_t kind;
  // The event's region, as an index into the names of regions, or -1 for the whole character.
  int32_t region;
  // The event's size, 0 to 1.
  float magnitude;
  // The event's direction: a unit vector in world axes, or zero.
  float direction[3];
} AfterswingEvent;

// One step's arrays, row after row. An array that is not published is null.
typedef struct AfterswingFrame {
  // The step's number, counted from 0.
  uint64_t step;
  // The time at the step's end, in seconds.
  double time;
  // The number of rows. An empty one is all zeros.
  size_t capacity;
  // The number of joints in a row.
  size_t joints;
  // The number of regions in a row.
  size_t regions;
  // Each joint in model space, with the character's scale.
  const struct AfterswingTransform *poses;
  // Each row's place in the world.
  const struct AfterswingRoot *roots;
  // Who holds each row.
  const uint64_t *ids;
  // Each row's `AfterswingFlag` bits.
  const uint16_t *flags;
  // Each region's action energy, 0 to 1.
  const float *energies;
  // Each region's `AfterswingStage`.
  const uint8_t *stages;
  // Each joint's row-major 3x4 skinning matrix.
  const float *skinning;
  // What was raised since the frame before; for a crowd, in its latest step or advance.
  const struct AfterswingEvent *events;
  // The number of entries in `events`.
  size_t event_count;
  // How many more events there was no room for.
  uint64_t events_dropped;
  // Zero, and room for later versions.
  uint64_t reserved[8];
} AfterswingFrame;

// How a feed and its reader stand.
typedef struct AfterswingFeedState {
  // How many frames have been published.
  uint64_t published;
  // How many frames went by unread, between the first and the last that were read.
  uint64_t missed;
  // What has become of the writer.
  AfterswingWriter writer;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingFeedState;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's latest call that did not give OK ended so. It is valid until the next such call.
const char *afterswing_last_error(void);

// The library's version, such as "0.1.0".
const char *afterswing_version(void);

// Loops `clip` from its start, at its own pace, with no fade.
struct AfterswingPlay afterswing_default_play(uint32_t clip);

// A character at the origin, facing +Z, at scale 1, looping the first clip.
struct AfterswingSpawn afterswing_default_spawn(void);

// The row of every frame that a character keeps for life.
size_t afterswing_row(uint64_t id);

// Adds characters, and writes their ids.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `spawns` must have `count` entries,
// and `ids` room for as many.
AfterswingStatus afterswing_crowd_spawn(struct AfterswingCrowd *crowd,
                                        size_t count,
                                        const struct AfterswingSpawn *spawns,
                                        uint64_t *ids);

// Fills the crowd on a grid, as `afterswing run FILE` does. The next frame has the ids.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_populate(struct AfterswingCrowd *crowd, uint64_t seed);

// Removes characters. Their ids are stale from then on.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_despawn(struct AfterswingCrowd *crowd,
                                          size_t count,
                                          const uint64_t *ids);

// Starts a clip on each character.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `plays` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_play(struct AfterswingCrowd *crowd,
                                       size_t count,
                                       const uint64_t *ids,
                                       const struct AfterswingPlay *plays);

// Says where roots are in world space at the end of the next advance or step. Clips no longer move
// them.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `roots` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_roots(struct AfterswingCrowd *crowd,
                                            size_t count,
                                            const uint64_t *ids,
                                            const struct AfterswingRoot *roots);

// Gives each character a velocity in m/s and world axes, in place of its clip's travel.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `velocities` three numbers for each.
AfterswingStatus afterswing_crowd_set_velocities(struct AfterswingCrowd *crowd,
                                                 size_t count,
                                                 const uint64_t *ids,
                                                 const double *velocities);

// Turns each character toward a heading, in degrees from +Z toward +X.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `headings` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_headings(struct AfterswingCrowd *crowd,
                                               size_t count,
                                               const uint64_t *ids,
                                               const double *headings);

// Lets clips move the roots again.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_release_roots(struct AfterswingCrowd *crowd,
                                                size_t count,
                                                const uint64_t *ids);

// Changes the pace of the clips that are playing. 1 is a clip's own.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `speeds` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_speeds(struct AfterswingCrowd *crowd,
                                             size_t count,
                                             const uint64_t *ids,
                                             const double *speeds);

// Changes characters' sizes. 1 is the skeleton's own.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `scales` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_scales(struct AfterswingCrowd *crowd,
                                             size_t count,
                                             const uint64_t *ids,
                                             const float *scales);

// Pushes parent-relative poses for the end of the next advance or step, in place of clips.
// `joints` must be `afterswing_crowd_skeleton_joints`, and `poses` has that many for each.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `poses` `count * joints`.
AfterswingStatus afterswing_crowd_set_local_poses(struct AfterswingCrowd *crowd,
                                                  size_t count,
                                                  const uint64_t *ids,
                                                  size_t joints,
                                                  const struct AfterswingTransform *poses);

// Puts characters elsewhere at once. Secondary motion restarts, unless it is carried.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `roots` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_teleport(struct AfterswingCrowd *crowd,
                                           size_t count,
                                           const uint64_t *ids,
                                           const struct AfterswingRoot *roots,
                                           bool carry_history);

// Gives each character an `AfterswingDetail`.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `details` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_details(struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *ids,
                                              const uint32_t *details);

// Makes an empty crowd, and writes its pointer to `crowd`.
//
// # Safety
//
// Each string in `options` must be null or end in NUL, and `files` must have `file_count` of them.
// `crowd` must have room for a pointer.
AfterswingStatus afterswing_crowd_new(const struct AfterswingCrowdOptions *options,
                                      struct AfterswingCrowd **crowd);

// Ends a crowd's threads, closes its feed and frees it. Null is allowed.
//
// # Safety
//
// `crowd` must be null, or a live crowd that no other thread is using. Afterwards, neither it nor
// any pointer that it gave out may be used.
void afterswing_crowd_free(struct AfterswingCrowd *crowd);

// Entry `index` of an `AfterswingNames` list, or null past its end. It lives as long as the crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
const char *afterswing_crowd_name(const struct AfterswingCrowd *crowd, uint32_t list, size_t index);

// For each joint of a frame, its parent's index or -1. It lives as long as the crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
const int32_t *afterswing_crowd_parents(const struct AfterswingCrowd *crowd);

// The joints of the whole skeleton, of which a frame may have only some. 0 for a null crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
size_t afterswing_crowd_skeleton_joints(const struct AfterswingCrowd *crowd);

// A clip's length in seconds, or -1 if there is no such clip.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
double afterswing_crowd_clip_duration(const struct AfterswingCrowd *crowd, uint32_t clip);

// Runs one fixed step.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_step(struct AfterswingCrowd *crowd);

// Lets `seconds` pass, and runs the fixed steps that are due. `done` may be null.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `done` must be null or have room for
// the result.
AfterswingStatus afterswing_crowd_advance(struct AfterswingCrowd *crowd,
                                          double seconds,
                                          struct AfterswingAdvance *done);

// Points at the latest frame, with no copy. It is valid until the next call that changes the crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using, and `frame` must have room for the
// result.
AfterswingStatus afterswing_crowd_frame(const struct AfterswingCrowd *crowd,
                                        struct AfterswingFrame *frame);

// Points at the frame before the latest, which a renderer blends from. It comes with no events,
// and is valid until the next call that changes the crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using, and `frame` must have room for the
// result.
AfterswingStatus afterswing_crowd_previous_frame(const struct AfterswingCrowd *crowd,
                                                 struct AfterswingFrame *frame);

// Writes frames into a feed from the next step on.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using, and `path` must end in NUL.
AfterswingStatus afterswing_crowd_publish_to_feed(struct AfterswingCrowd *crowd, const char *path);

// Maps the feed at `path`, and writes a pointer to its reader to `feed`.
//
// # Safety
//
// `path` must end in NUL, and `feed` must have room for a pointer.
AfterswingStatus afterswing_feed_open(const char *path, struct AfterswingFeed **feed);

// Unmaps a feed and frees its reader. Null is allowed.
//
// # Safety
//
// `feed` must be null, or a live feed that no other thread is using. Afterwards, neither it nor
// any pointer that it gave out may be used.
void afterswing_feed_free(struct AfterswingFeed *feed);

// Entry `index` of an `AfterswingNames` list, or null past its end. It lives as long as the feed.
//
// # Safety
//
// `feed` must be a live feed that no other thread is using.
const char *afterswing_feed_name(const struct AfterswingFeed *feed, uint32_t list, size_t index);

// For each joint of a frame, its parent's index or -1. It lives as long as the feed.
//
// # Safety
//
// `feed` must be a live feed that no other thread is using.
const int32_t *afterswing_feed_parents(const struct AfterswingFeed *feed);

// Copies the `latest` frame, or else the oldest in the ring, if it has not been read. The copy is
// whole, and is valid until the next read that gives OK.
//
// # Safety
//
// `feed` must be a live feed that no other thread is using, and `frame` must have room for the
// result.
AfterswingStatus afterswing_feed_read(struct AfterswingFeed *feed,
                                      bool latest,
                                      struct AfterswingFrame *frame);

// Says how a feed and its writer stand. This takes a few system calls, so ask when frames stop
// coming.
//
// # Safety
//
// `feed` must be a live feed that no other thread is using, and `state` must have room for the
// result.
AfterswingStatus afterswing_feed_state(const struct AfterswingFeed *feed,
                                       struct AfterswingFeedState *state);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* AFTERSWING_H */
