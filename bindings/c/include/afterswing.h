// afterswing: a batch engine for secondary character motion. See docs/c.md.
// Generated from bindings/c/src by cbindgen. `AFTERSWING_UPDATE_DOCS=1 cargo test -p afterswing-c` rewrites it.
//
// Units are metres and seconds, with Y up and +Z forward. Strings are UTF-8. A pointer may be null only
// where that is said, or if its count is 0; otherwise a null one is an error. A pointer that is not null
// must be valid. One thread at a time may use a crowd or a feed. A call that fails has changed nothing.
// A clip, signal, module, region, montage, tag or item is given by its handle, from `afterswing_crowd_find`.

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

// What became of a request for a presentation action.
enum AfterswingAnswer
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The action plays.
  AFTERSWING_ANSWER_STARTED = 0,
  // The character has no item, or an invalid one.
  AFTERSWING_ANSWER_NO_ITEM = 1,
  // The character's item has no action with that tag.
  AFTERSWING_ANSWER_NO_SUCH_ACTION = 2,
  // The character's item is in custom mode.
  AFTERSWING_ANSWER_UNSUPPORTED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingAnswer AfterswingAnswer;
#else
typedef uint32_t AfterswingAnswer;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A boundary in a character's animation, for the stage analysis.
enum AfterswingActionMark
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Opens an action window, and arms every region for a new cycle at once.
  AFTERSWING_ACTION_MARK_START = 0,
  // Closes the window and the current cycle. The next cycle waits for quiet.
  AFTERSWING_ACTION_MARK_END = 1,
  // `Start`, if `use_montage_action_boundaries` is on.
  AFTERSWING_ACTION_MARK_MONTAGE_START = 2,
  // The same, if `treat_montage_sections_as_separate_actions` is on as well.
  AFTERSWING_ACTION_MARK_MONTAGE_SECTION = 3,
  // `End`, if `use_montage_action_boundaries` is on.
  AFTERSWING_ACTION_MARK_MONTAGE_END = 4,
  // The next step's motion is a change of animation: keep the stages, and restart velocities.
  AFTERSWING_ACTION_MARK_REBASE = 5,
  // The same, and forget the stages too.
  AFTERSWING_ACTION_MARK_RESET = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingActionMark AfterswingActionMark;
#else
typedef uint32_t AfterswingActionMark;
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
  // It moves and animates, with no secondary motion and no analysis.
  AFTERSWING_DETAIL_POSE_ONLY = 1,
  // Its clip and root stand still, and it shows its source pose. It costs next to nothing.
  AFTERSWING_DETAIL_ASLEEP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingDetail AfterswingDetail;
#else
typedef uint32_t AfterswingDetail;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a source does to its character's velocity when it ends.
enum AfterswingFinish
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A move-to stops, and any other source keeps its velocity.
  AFTERSWING_FINISH_DEFAULT = 0,
  // The source's last velocity carries on, until the ground brakes it.
  AFTERSWING_FINISH_KEEP = 1,
  // The `finish_velocity` carries on instead.
  AFTERSWING_FINISH_SET = 2,
  // The last velocity carries on, but no faster than `finish_speed`.
  AFTERSWING_FINISH_CLAMP = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingFinish AfterswingFinish;
#else
typedef uint32_t AfterswingFinish;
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
  // The character's root jumped, or the caller teleported it.
  AFTERSWING_FLAG_TELEPORTED = 2,
  // The character's pose, or one of its chains, jumped.
  AFTERSWING_FLAG_POSE_CUT = 4,
  // The character's history started again, so it shows the source pose.
  AFTERSWING_FLAG_HISTORY_RESET = 8,
  // The character's history went on, but its velocities ignored this step.
  AFTERSWING_FLAG_DERIVATIVES_SUPPRESSED = 16,
  // The character sleeps.
  AFTERSWING_FLAG_ASLEEP = 32,
  // The character's state stopped being finite, and was reset.
  AFTERSWING_FLAG_NON_FINITE = 64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingFlag AfterswingFlag;
#else
typedef uint32_t AfterswingFlag;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A list of names. A name's index in its list is its handle. A feed has the joints, regions, kinds
// of event and properties, and the modules if it has their responses.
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
  // The clips.
  AFTERSWING_NAMES_CLIPS = 3,
  // What was odd about a crowd's files and settings.
  AFTERSWING_NAMES_WARNINGS = 4,
  // The custom signals.
  AFTERSWING_NAMES_SIGNALS = 5,
  // The follow-through chains, and then the springs.
  AFTERSWING_NAMES_MODULES = 6,
  // The montages.
  AFTERSWING_NAMES_MONTAGES = 7,
  // The tags and all their parents, in alphabetical order.
  AFTERSWING_NAMES_TAGS = 8,
  // The items.
  AFTERSWING_NAMES_ITEMS = 9,
  // The properties.
  AFTERSWING_NAMES_PROPERTIES = 10,
  // The types of agent.
  AFTERSWING_NAMES_AGENT_TYPES = 11,
  // The joints of the whole skeleton.
  AFTERSWING_NAMES_SKELETON_JOINTS = 12,
  // For each file but the skeleton's own, why it was retargeted or that its proportions differ.
  // It is empty if there is nothing to say.
  AFTERSWING_NAMES_RETARGET_NOTES = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingNames AfterswingNames;
#else
typedef uint32_t AfterswingNames;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a source does, and what its `vector` is.
enum AfterswingSourceKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A steady velocity, which is the vector, in m/s.
  AFTERSWING_SOURCE_KIND_CONSTANT = 0,
  // A `speed` away from the vector, while within `radius` of it.
  AFTERSWING_SOURCE_KIND_RADIAL = 1,
  // Arrives at the vector after `seconds`.
  AFTERSWING_SOURCE_KIND_MOVE_TO = 2,
  // Covers the vector in `seconds`, on an arc that is `height` over the straight line.
  AFTERSWING_SOURCE_KIND_JUMP = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum AfterswingSourceKind AfterswingSourceKind;
#else
typedef uint32_t AfterswingSourceKind;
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

// A terrain that any number of crowds can stand on. Any thread may use it at any time.
typedef struct AfterswingGround AfterswingGround;

// Predicts a character that this client controls, and takes the server's corrections.
typedef struct AfterswingOwner AfterswingOwner;

// Threads that several crowds can share. Any thread may use it at any time.
typedef struct AfterswingPool AfterswingPool;

// Shows a character that a server controls.
typedef struct AfterswingProxy AfterswingProxy;

// Counted tags that gameplay code owns. Any thread may change them at any time.
typedef struct AfterswingTagSource AfterswingTagSource;

// Where a region is in its cycle, after the latest step.
typedef struct AfterswingPhase {
  // The region's `AfterswingStage`.
  uint32_t stage;
  // How far through the stage the region is, 0 to 1.
  float progress;
  // How pronounced the stage is, 0 to 1.
  float strength;
  // The action's direction in world axes: a unit vector, or zero.
  float action_axis[3];
  // How many cycles have begun since the character last came to full detail.
  uint32_t cycle;
  // Whether the region is in a cycle and leads its action group, or has none.
  bool dominant;
  // Whether the stage comes from authored timing, and not from detection.
  bool authored;
  // How hard the region moves, 0 to 1.
  float action_energy;
  // How hard the region accelerates, 0 to 1.
  float preparation_energy;
  // The smoothed change of action energy, per second.
  float trend;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingPhase;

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
  // A file that gives the skeleton, in place of the first. The config's `[retarget]` says how
  // clips are put on it.
  const char *skeleton;
  // How many threads the crowd steps on. 0 means one per core.
  size_t threads;
  // Must be zero.
  uint64_t reserved[8];
} AfterswingCrowdOptions;

// A signal, a region's entry into a stage, a clip's end or a footstep.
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
  // The number of properties in a row.
  size_t property_count;
  // Each `[[property]]`'s value. A bool is 0 or 1.
  const float *properties;
  // Each region's preparation energy, 0 to 1.
  const float *preparations;
  // Each region's trend of action energy, per second.
  const float *trends;
  // The number of modules in a row of `responses`.
  size_t modules;
  // Each module's response weight, 0 to 1.
  const float *responses;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingFrame;

// Which part of a recording is exported, and how. Start from `afterswing_default_export_options`.
typedef struct AfterswingExportOptions {
  // The glTF or VRM file whose skeleton the crowd had. With null, the bones get a simple body.
  const char *model;
  // The model's unit, as for a crowd's files. Null reads or detects it.
  const char *unit;
  // The model's up axis. Null reads or detects it.
  const char *up;
  // The time of the first frame to write, in seconds on the recording's clock.
  double start;
  // The time of the last frame to write.
  double end;
  // The characters to write. With none, all are.
  const uint64_t *ids;
  // The number of entries in `ids`.
  size_t id_count;
  // The most characters to write, or 0 for no limit. Those nearest the middle of the crowd are
  // kept.
  size_t characters;
  // How far leaving out keys may move a joint, in metres.
  double tolerance;
  // How many threads do the work. 0 means one per core.
  size_t threads;
  // Must be zero.
  uint64_t reserved[4];
} AfterswingExportOptions;

// What `afterswing_export` wrote.
typedef struct AfterswingExported {
  // How many characters the scene has.
  size_t characters;
  // How many of the recording's frames it covers.
  size_t frames;
  // The length of its animation, in seconds.
  double duration;
  // How many keys all its curves have.
  uint64_t keys;
  // The size of the file.
  uint64_t bytes;
  // What was left out or found doubtful, a line each. It is valid until this thread's next
  // export.
  const char *warnings;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingExported;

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

// Where one of a simulator's agents is going to be. Start from `afterswing_default_agent`. Its
// velocity, scale, type and seed count only in the call in which it arrives.
typedef struct AfterswingAgent {
  // What the simulator calls the agent. Frames and events carry it, or 2^63 for agent 0.
  uint64_t id;
  // The agent's point on the floor, in world space.
  double position[3];
  // Whether the height comes from the crowd's ground, on the storey of `position`.
  bool on_ground;
  // Whether the agent faces `heading`, in place of the way that it goes.
  bool has_heading;
  // Degrees from +Z toward +X.
  double heading;
  // The velocity to arrive with, in m/s and world axes.
  double velocity[3];
  // A factor on the character's size.
  float scale;
  // The handle of the agent's type, or -1.
  int32_t agent_type;
  // With the id, this decides which of several fitting clips the agent gets, and where it
  // starts.
  uint64_t seed;
  // Must be zero.
  uint64_t reserved[2];
} AfterswingAgent;

// What a ground's file does not say. All may be left zero.
typedef struct AfterswingGroundOptions {
  // The unit of lengths in the file and here, as for a crowd's files. Null is metres.
  const char *unit;
  // A mesh's up axis: y or z. Null is y.
  const char *up;
  // The distance between neighbouring heights of a .npy grid, which needs it.
  double spacing;
  // The x y of a .npy grid's first height, in a trajectory table's axes.
  double origin[2];
  // Must be zero.
  uint64_t reserved[4];
} AfterswingGroundOptions;

// The caller's own terrain. For each point of three numbers, it writes the world height of the surface
// under it, or leaves that alone if there is none. `normals` is null, or holds an upward unit vector
// for each point, to be changed on a slope. Several threads call it at once, and it must not throw.
typedef void (*AfterswingSurfaces)(void *user,
                                   size_t count,
                                   const double *points,
                                   double *heights,
                                   double *normals);

// The overlay settings that are in force for a character.
typedef struct AfterswingOverlay {
  // The seconds that a change of held pose crossfades for; 0 without a held pose.
  double blend_time;
  // The held pose's weight; 0 without one.
  double blend_weight;
  // The share of view pitch that the spine takes.
  double pitch_weight;
  // The least view pitch that the spine follows.
  double min_pitch_degrees;
  // The most view pitch that the spine follows.
  double max_pitch_degrees;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingOverlay;

// The answer to a request for a presentation action.
typedef struct AfterswingPresentationRequest {
  // Whether the action plays, and why not.
  AfterswingAnswer answer;
  // The action's number, which each character counts from 1. It is 0 if none started.
  uint64_t instance;
} AfterswingPresentationRequest;

// A character's presentation action after the latest advance or step.
typedef struct AfterswingPresentation {
  // The number that the request gave the action, or 0 if there is none. All else is then zero
  // too.
  uint64_t instance;
  // The handle of the item that the action belongs to.
  uint32_t item;
  // The handle of the action's tag.
  uint32_t tag;
  // The seconds to blend in and out, as fitted to the clip.
  double blends[2];
  // The seconds into the action's clip.
  double time;
  // The clip's length in seconds.
  double duration;
  // Whether the action has just ended. After the next advance or step, it is gone.
  bool terminal;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingPresentation;

// Where a character is in its montage.
typedef struct AfterswingMontagePosition {
  // The montage's handle, or -1 if none plays.
  int32_t montage;
  // The section's index in the montage's `sections`, or -1.
  int32_t section;
  // The seconds into the montage's clip.
  double time;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingMontagePosition;

// How a crowd stands.
typedef struct AfterswingCrowdState {
  // How many characters there are.
  size_t len;
  // How many there is room for.
  size_t capacity;
  // How many steps have run.
  uint64_t steps;
  // Steps per second.
  double fixed_rate_hz;
  // Zero, and room for later versions.
  uint64_t reserved[4];
} AfterswingCrowdState;

// The clip that a character plays.
typedef struct AfterswingPlaying {
  // The clip's handle.
  uint32_t clip;
  // The seconds into the clip.
  double time;
  // The clip's pace. 1 is its own.
  double speed;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingPlaying;

// Where one step would take a character, in world space and metres.
typedef struct AfterswingMove {
  // The character that moves.
  uint64_t id;
  // The root's position before the step.
  double from[3];
  // The proposed velocity, in m/s.
  double velocity[3];
  // The position that the velocity leads to. Change it to where the root really ends up. If it
  // is left not finite, the character stays where it is.
  double to[3];
} AfterswingMove;

// The caller's own collision, which may change the `to` of each move. It
// may run on one of the crowd's threads, and must neither throw nor call this library on the crowd.
typedef void (*AfterswingCollide)(void *user, size_t count, struct AfterswingMove *moves);

// Keys in order of x, joined by straight lines. With no keys, there is no curve.
typedef struct AfterswingCurve {
  // Each key's x and y.
  const double *keys;
  // The number of keys.
  size_t count;
} AfterswingCurve;

// Motion that is given to a character's root, in world axes and metres. Start from zeros.
typedef struct AfterswingSource {
  // An `AfterswingSourceKind`.
  uint32_t kind;
  // Of the sources that override, the highest priority wins, and then the newest.
  int32_t priority;
  // The velocity, centre, target or travel, as the kind says.
  double vector[3];
  // How long the source lasts. With 0, a constant or radial one lasts until it is removed.
  double seconds;
  // A radial source's reach, in metres.
  double radius;
  // A radial source's speed, in m/s. A negative one pulls.
  double speed;
  // A jump's height, in metres.
  double height;
  // Leads from the share of the time that has passed to a factor on a constant or radial speed,
  // or to the progress of a move or a jump.
  struct AfterswingCurve curve;
  // Leads from a radial source's distance, as a share of its radius, to a factor on its speed.
  struct AfterswingCurve falloff;
  // Whether the source adds to the character's velocity, instead of overriding it.
  bool additive;
  // An `AfterswingFinish`.
  uint32_t finish;
  // The velocity that the finish sets, in m/s.
  double finish_velocity[3];
  // The speed that the finish clamps to, in m/s.
  double finish_speed;
  // Must be zero.
  uint64_t reserved[2];
} AfterswingSource;

// How a character moved in the latest step.
typedef struct AfterswingMovement {
  // The root's velocity, in m/s and world axes.
  double velocity[3];
  // Whether the character is in the air over the crowd's ground.
  bool falling;
  // The metres to the ground. It is NaN without a ground, or with a root that is set.
  double ground_distance;
  // The world height of the ground that the last query found, or NaN if it found none.
  double ground_height;
  // The seconds since the last query of the ground.
  double ground_age;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingMovement;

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

// A character's warp after the latest step.
typedef struct AfterswingWarp {
  // The smoothed yaw, in degrees from +Z toward +X.
  float applied;
  // The yaw that the smoothed one follows, in degrees.
  float target;
  // Whether the pose shows the yaw.
  bool enabled;
  // Zero, and room for later versions.
  uint64_t reserved[2];
} AfterswingWarp;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sends a custom signal for the next step. A magnitude is 0 to 1. A direction, which may be zero,
// goes into the event.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `magnitudes` must each
// have `count` entries, and `directions` three numbers for each.
AfterswingStatus afterswing_crowd_send_signals(struct AfterswingCrowd *crowd,
                                               size_t count,
                                               const uint64_t *ids,
                                               uint32_t signal,
                                               const float *magnitudes,
                                               const float *directions);

// Holds a custom signal at each magnitude, until it is held at 0.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `magnitudes` must each
// have `count` entries.
AfterswingStatus afterswing_crowd_hold_signals(struct AfterswingCrowd *crowd,
                                               size_t count,
                                               const uint64_t *ids,
                                               uint32_t signal,
                                               const float *magnitudes);

// Says how many metres each character is above the ground. Null `metres` goes back to their feet.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `metres` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_ground_distances(struct AfterswingCrowd *crowd,
                                                       size_t count,
                                                       const uint64_t *ids,
                                                       const float *metres);

// Says that characters have run into something, which briefly silences their locomotion signals.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_report_collisions(struct AfterswingCrowd *crowd,
                                                    size_t count,
                                                    const uint64_t *ids);

// Gives characters an `AfterswingActionMark` for the next step's stage analysis.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_mark_actions(struct AfterswingCrowd *crowd,
                                               size_t count,
                                               const uint64_t *ids,
                                               uint32_t mark);

// Times a region from the caller's own curve. A value is the stage's number plus its progress, and
// a strength is 0 to 1. Null `values` hands the region back.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids`, `values` and `strengths` must
// each have `count` entries.
AfterswingStatus afterswing_crowd_set_authored_stages(struct AfterswingCrowd *crowd,
                                                      size_t count,
                                                      const uint64_t *ids,
                                                      uint32_t region,
                                                      const double *values,
                                                      const float *strengths);

// Writes a region's stage and energies for each character.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `phases` room for as many.
AfterswingStatus afterswing_crowd_phases(const struct AfterswingCrowd *crowd,
                                         size_t count,
                                         const uint64_t *ids,
                                         uint32_t region,
                                         struct AfterswingPhase *phases);

// Holds a module's response weight, 0 to 1, until it is set again.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `weights` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_responses(struct AfterswingCrowd *crowd,
                                                size_t count,
                                                const uint64_t *ids,
                                                uint32_t module,
                                                const float *weights);

// Writes a module's response weight for each character: the largest of its rules' and the
// caller's.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `weights` room for as many.
AfterswingStatus afterswing_crowd_responses(const struct AfterswingCrowd *crowd,
                                            size_t count,
                                            const uint64_t *ids,
                                            uint32_t module,
                                            float *weights);

// Switches a chain or a spring off or on. One that comes on again starts from rest.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `enabled` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_modules_enabled(struct AfterswingCrowd *crowd,
                                                      size_t count,
                                                      const uint64_t *ids,
                                                      uint32_t module,
                                                      const bool *enabled);

// Writes whether a chain or a spring is on for each character.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `enabled` room for as many.
AfterswingStatus afterswing_crowd_modules_enabled(const struct AfterswingCrowd *crowd,
                                                  size_t count,
                                                  const uint64_t *ids,
                                                  uint32_t module,
                                                  bool *enabled);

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

// Makes an empty crowd that works on a pool's threads, and starts none of its own.
// `options->threads` must be 0.
//
// # Safety
//
// As for `afterswing_crowd_new`, and `pool` must be a live pool.
AfterswingStatus afterswing_crowd_new_in_pool(const struct AfterswingCrowdOptions *options,
                                              const struct AfterswingPool *pool,
                                              struct AfterswingCrowd **crowd);

// Ends a crowd's own threads, closes its feed and frees it. A recording that has not been finished
// stays unfinished. Null is allowed.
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

// Points at every setting of the crowd, as TOML. It is valid until this call is repeated.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `toml` must have room for a pointer.
AfterswingStatus afterswing_crowd_config(struct AfterswingCrowd *crowd, const char **toml);

// Switches the instruction set to avx512, avx2 or portable, which changes speed and never results.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `name` must end in NUL.
AfterswingStatus afterswing_crowd_set_simd(struct AfterswingCrowd *crowd, const char *name);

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

// All of a recording, on simple bodies, within 5 mm.
struct AfterswingExportOptions afterswing_default_export_options(void);

// Writes the recording in a folder as a GLB file with one animation. `exported` may be null.
//
// # Safety
//
// Each string must end in NUL, and the options' `ids` must have `id_count` entries. `exported`
// must be null or have room for the result.
AfterswingStatus afterswing_export(const char *folder,
                                   const char *path,
                                   const struct AfterswingExportOptions *options,
                                   struct AfterswingExported *exported);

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

// An agent that stands at the origin, at scale 1, with no heading and no type.
struct AfterswingAgent afterswing_default_agent(uint64_t id);

// Says where every agent will be in so many `seconds`, up to 10. Then let that time pass. An agent
// that is new gets a character, and one that is no longer listed loses its own.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `agents` must have `count` entries.
AfterswingStatus afterswing_crowd_follow(struct AfterswingCrowd *crowd,
                                         size_t count,
                                         const struct AfterswingAgent *agents,
                                         double seconds);

// Writes the id of each agent's character, or 0 for an agent that is not present.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `agents` must have `count` entries,
// and `ids` room for as many.
AfterswingStatus afterswing_crowd_agents(const struct AfterswingCrowd *crowd,
                                         size_t count,
                                         const uint64_t *agents,
                                         uint64_t *ids);

// Points at lines of text: which clips agents use, and what keeps them from walking as well as
// they could. Either pointer may be null. The text is valid until this call is repeated.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `notes` and `warnings` must each be
// null or have room for a pointer.
AfterswingStatus afterswing_crowd_gait_notes(struct AfterswingCrowd *crowd,
                                             const char **notes,
                                             const char **warnings);

// Makes the plane through `point`, with a `normal` that leads upward.
//
// # Safety
//
// `point` and `normal` must each have three numbers, and `ground` room for a pointer.
AfterswingStatus afterswing_ground_plane(const double *point,
                                         const double *normal,
                                         struct AfterswingGround **ground);

// Makes a ground from a copy of `rows` of heights, each of `columns` samples along +X. The first
// is at `x` and `z`, and each row is `spacing` metres further along +Z. There is no ground outside
// it, or around a NaN.
//
// # Safety
//
// `heights` must have `columns * rows` entries, and `ground` room for a pointer.
AfterswingStatus afterswing_ground_height_field(double x,
                                                double z,
                                                double spacing,
                                                size_t columns,
                                                size_t rows,
                                                const float *heights,
                                                struct AfterswingGround **ground);

// Makes a ground of triangles in world space, which may have storeys above each other.
//
// # Safety
//
// `triangles` must have nine numbers for each of `count`, and `ground` room for a pointer.
AfterswingStatus afterswing_ground_mesh(size_t count,
                                        const double *triangles,
                                        struct AfterswingGround **ground);

// Reads a glTF or GLB mesh, an ESRI ASCII grid or a .npy array of heights. `options` may be null.
//
// # Safety
//
// `path` and the options' strings must end in NUL, and `ground` must have room for a pointer.
AfterswingStatus afterswing_ground_load(const char *path,
                                        const struct AfterswingGroundOptions *options,
                                        struct AfterswingGround **ground);

// Makes a ground that asks the caller. `user` may be null.
//
// # Safety
//
// `surfaces` must be safe to call with `user` from any thread, for as long as a crowd has the
// ground. `ground` must have room for a pointer.
AfterswingStatus afterswing_ground_from_function(AfterswingSurfaces surfaces,
                                                 void *user,
                                                 struct AfterswingGround **ground);

// Gives a ground up. Crowds that have it keep it. Null is allowed.
//
// # Safety
//
// `ground` must be null, or a live ground that no other thread is using. Afterwards it may not be
// used.
void afterswing_ground_free(struct AfterswingGround *ground);

// Writes the height of the surface under each point, which is not finite where there is none, and
// its upward unit normal. `normals` may be null.
//
// # Safety
//
// `ground` must be a live ground. `heights` must have room for `count` numbers, and `points` and
// `normals` three for each.
AfterswingStatus afterswing_ground_surfaces(const struct AfterswingGround *ground,
                                            size_t count,
                                            const double *points,
                                            double *heights,
                                            double *normals);

// Gives the crowd a ground to walk on and to fall to. Null takes it away. A snapshot does not hold
// it.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ground` must be null or a live
// ground.
AfterswingStatus afterswing_crowd_set_ground(struct AfterswingCrowd *crowd,
                                             const struct AfterswingGround *ground);

// Gives each character an item by its handle, or none for -1. A change cancels its presentation
// action.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `items` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_items(struct AfterswingCrowd *crowd,
                                            size_t count,
                                            const uint64_t *ids,
                                            const int32_t *items);

// Writes the handle of each character's item, or -1.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `items` room for as many.
AfterswingStatus afterswing_crowd_items(const struct AfterswingCrowd *crowd,
                                        size_t count,
                                        const uint64_t *ids,
                                        int32_t *items);

// Writes the handle of the clip that each character's item picks for its tags, or -1.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `clips` room for as many.
AfterswingStatus afterswing_crowd_held_poses(const struct AfterswingCrowd *crowd,
                                             size_t count,
                                             const uint64_t *ids,
                                             int32_t *clips);

// Writes the settings that each character's overlay follows.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `overlays` room for as many.
AfterswingStatus afterswing_crowd_overlays(const struct AfterswingCrowd *crowd,
                                           size_t count,
                                           const uint64_t *ids,
                                           struct AfterswingOverlay *overlays);

// Supplies the overlays of items in custom mode, as `afterswing_crowd_set_local_poses` does poses.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `poses` `count * joints`.
AfterswingStatus afterswing_crowd_set_overlay_poses(struct AfterswingCrowd *crowd,
                                                    size_t count,
                                                    const uint64_t *ids,
                                                    size_t joints,
                                                    const struct AfterswingTransform *poses);

// Gives the pitch of each character's controller, in degrees that are positive when it looks up.
// With null `degrees` they have no controller, and their aim counts.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `degrees` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_controller_pitches(struct AfterswingCrowd *crowd,
                                                         size_t count,
                                                         const uint64_t *ids,
                                                         const double *degrees);

// Gives the pitch of each character's replicated aim, in degrees that are positive when it looks
// up.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `degrees` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_aim_pitches(struct AfterswingCrowd *crowd,
                                                  size_t count,
                                                  const uint64_t *ids,
                                                  const double *degrees);

// Writes each character's view pitch, in degrees that are positive when it looks down.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `degrees` room for as many.
AfterswingStatus afterswing_crowd_view_pitches(const struct AfterswingCrowd *crowd,
                                               size_t count,
                                               const uint64_t *ids,
                                               double *degrees);

// Plays the action that each character's item has for a tag, through the item's mask. `answers`
// may be null.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `answers` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_play_presentations(struct AfterswingCrowd *crowd,
                                                     size_t count,
                                                     const uint64_t *ids,
                                                     uint32_t tag,
                                                     struct AfterswingPresentationRequest *answers);

// Cancels any presentation action that these characters play.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_stop_presentations(struct AfterswingCrowd *crowd,
                                                     size_t count,
                                                     const uint64_t *ids);

// Writes each character's presentation action.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `presentations` room for as many.
AfterswingStatus afterswing_crowd_presentations(const struct AfterswingCrowd *crowd,
                                                size_t count,
                                                const uint64_t *ids,
                                                struct AfterswingPresentation *presentations);

// Plays a montage at each speed. One that is playing blends out.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `speeds` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_play_montages(struct AfterswingCrowd *crowd,
                                                size_t count,
                                                const uint64_t *ids,
                                                uint32_t montage,
                                                const double *speeds);

// Blends out any montage that these characters play.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_stop_montages(struct AfterswingCrowd *crowd,
                                                size_t count,
                                                const uint64_t *ids);

// Blends to a section of the montage that a character plays, now.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `section` must end in NUL.
AfterswingStatus afterswing_crowd_jump_to_section(struct AfterswingCrowd *crowd,
                                                  uint64_t id,
                                                  const char *section);

// Says which section follows the current one, this time. That is how a loop is left.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `section` must end in NUL.
AfterswingStatus afterswing_crowd_set_next_section(struct AfterswingCrowd *crowd,
                                                   uint64_t id,
                                                   const char *section);

// Blends to a time in the clip of the montage that a character plays, now.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_seek_montage(struct AfterswingCrowd *crowd,
                                               uint64_t id,
                                               double seconds);

// Writes where each character is in its montage.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `positions` room for as many.
AfterswingStatus afterswing_crowd_montages(const struct AfterswingCrowd *crowd,
                                           size_t count,
                                           const uint64_t *ids,
                                           struct AfterswingMontagePosition *positions);

// Writes the handle of a name in an `AfterswingNames` list. It holds for every crowd with the same
// files and config.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `name` must end in NUL, and `handle`
// must have room for the result.
AfterswingStatus afterswing_crowd_find(const struct AfterswingCrowd *crowd,
                                       uint32_t list,
                                       const char *name,
                                       uint32_t *handle);

// The joint of a file that drives a joint of the whole skeleton, or null if none does. `file`
// counts all but the skeleton's own. It lives as long as the crowd.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
const char *afterswing_crowd_joint_source(const struct AfterswingCrowd *crowd,
                                          size_t file,
                                          size_t joint);

// Starts so many threads, or one per core for 0, and writes their pool's pointer to `pool`.
//
// # Safety
//
// `pool` must have room for a pointer.
AfterswingStatus afterswing_pool_new(size_t threads, struct AfterswingPool **pool);

// Gives a pool up. Its threads end once its crowds are freed too. Null is allowed.
//
// # Safety
//
// `pool` must be null, or a live pool that no other thread is using. Afterwards it may not be
// used.
void afterswing_pool_free(struct AfterswingPool *pool);

// Says how many characters and steps there are.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `state` must have room for the
// result.
AfterswingStatus afterswing_crowd_state(const struct AfterswingCrowd *crowd,
                                        struct AfterswingCrowdState *state);

// Writes every character's id, in row order. `room` must be at least the state's `len`.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have room for `room`
// entries.
AfterswingStatus afterswing_crowd_ids(const struct AfterswingCrowd *crowd,
                                      size_t room,
                                      uint64_t *ids);

// Writes whether each id names one of the crowd's characters.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `found` room for as many.
AfterswingStatus afterswing_crowd_contains(const struct AfterswingCrowd *crowd,
                                           size_t count,
                                           const uint64_t *ids,
                                           bool *found);

// Writes each character's `AfterswingDetail`.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `details` room for as many.
AfterswingStatus afterswing_crowd_details(const struct AfterswingCrowd *crowd,
                                          size_t count,
                                          const uint64_t *ids,
                                          uint32_t *details);

// Writes each character's root in world space, after the latest step, teleport or restore.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `roots` room for as many.
AfterswingStatus afterswing_crowd_roots(const struct AfterswingCrowd *crowd,
                                        size_t count,
                                        const uint64_t *ids,
                                        struct AfterswingRoot *roots);

// Writes each character's clip, with its time and speed.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `playing` room for as many.
AfterswingStatus afterswing_crowd_playing(const struct AfterswingCrowd *crowd,
                                          size_t count,
                                          const uint64_t *ids,
                                          struct AfterswingPlaying *playing);

// Points at a character's movement state, for a proxy or an owner in a crowd with the same files,
// config and ground. It is valid until this call is repeated.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `bytes` and `size` must have room
// for their results.
AfterswingStatus afterswing_crowd_export_movement(struct AfterswingCrowd *crowd,
                                                  uint64_t id,
                                                  const uint8_t **bytes,
                                                  size_t *size);

// Writes how many steps a movement state's crowd had run, and its root. Either pointer may be
// null.
//
// # Safety
//
// `bytes` must have `size` entries. `step` and `root` must each be null or have room for the
// result.
AfterswingStatus afterswing_movement_state_read(size_t size,
                                                const uint8_t *bytes,
                                                uint64_t *step,
                                                struct AfterswingRoot *root);

// Makes a proxy for a character of the client's own crowd, and writes its pointer to `proxy`.
//
// # Safety
//
// `proxy` must have room for a pointer.
AfterswingStatus afterswing_proxy_new(uint64_t id, struct AfterswingProxy **proxy);

// Frees a proxy. Null is allowed.
//
// # Safety
//
// `proxy` must be null, or a live proxy that no other thread is using. Afterwards it may not be
// used.
void afterswing_proxy_free(struct AfterswingProxy *proxy);

// Makes an owner for a character of the client's own crowd, and writes its pointer to `owner`.
//
// # Safety
//
// `owner` must have room for a pointer.
AfterswingStatus afterswing_owner_new(uint64_t id, struct AfterswingOwner **owner);

// Frees an owner. Null is allowed.
//
// # Safety
//
// `owner` must be null, or a live owner that no other thread is using. Afterwards it may not be
// used.
void afterswing_owner_free(struct AfterswingOwner *owner);

// Buffers a movement state. They may come in any order, twice or not at all.
//
// # Safety
//
// `proxy` and `crowd` must be live, and no other thread may be using them. `bytes` must have
// `size` entries.
AfterswingStatus afterswing_proxy_receive(struct AfterswingProxy *proxy,
                                          const struct AfterswingCrowd *crowd,
                                          size_t size,
                                          const uint8_t *bytes);

// Goes back to the newest state that is not after the server's step `now`, and replays from there.
// Call it before a step. `collide` and `user` may be null.
//
// # Safety
//
// `proxy` and `crowd` must be live, and no other thread may be using them. `collide` must be safe
// to call with `user`.
AfterswingStatus afterswing_proxy_update(struct AfterswingProxy *proxy,
                                         struct AfterswingCrowd *crowd,
                                         uint64_t now,
                                         AfterswingCollide collide,
                                         void *user);

// Begins an input, which the server should repeat when it has run `now` steps. Change the
// character, and call `afterswing_owner_end_input` before the next step.
//
// # Safety
//
// `owner` and `crowd` must be live, and no other thread may be using them.
AfterswingStatus afterswing_owner_begin_input(struct AfterswingOwner *owner,
                                              const struct AfterswingCrowd *crowd,
                                              uint64_t now);

// Saves what the input did to the character's velocity, heading, clip, montage, sources and root.
//
// # Safety
//
// `owner` and `crowd` must be live, and no other thread may be using them.
AfterswingStatus afterswing_owner_end_input(struct AfterswingOwner *owner,
                                            const struct AfterswingCrowd *crowd);

// Replays the saved inputs from the server's state to `now`, and takes the result if it is too far
// off. `corrected` says whether it was. It, `collide` and `user` may be null.
//
// # Safety
//
// `owner` and `crowd` must be live, and no other thread may be using them. `bytes` must have
// `size` entries, `collide` must be safe to call with `user`, and `corrected` must be null or have
// room for the result.
AfterswingStatus afterswing_owner_correct(struct AfterswingOwner *owner,
                                          struct AfterswingCrowd *crowd,
                                          size_t size,
                                          const uint8_t *bytes,
                                          uint64_t now,
                                          AfterswingCollide collide,
                                          void *user,
                                          bool *corrected);

// Starts a source on each character with the next step, in place of any that it has under `name`.
// The caller picks the name, so that a server and its clients agree.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `sources` must each have
// `count` entries, and each curve its keys.
AfterswingStatus afterswing_crowd_add_sources(struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *ids,
                                              uint32_t name,
                                              const struct AfterswingSource *sources);

// Ends a source now, with its finish. One that has ended already is no error.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_remove_sources(struct AfterswingCrowd *crowd,
                                                 size_t count,
                                                 const uint64_t *ids,
                                                 uint32_t name);

// Moves the target of a move-to, or the centre of a radial source, to a world position.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `targets` three numbers for each.
AfterswingStatus afterswing_crowd_set_source_targets(struct AfterswingCrowd *crowd,
                                                     size_t count,
                                                     const uint64_t *ids,
                                                     uint32_t name,
                                                     const double *targets);

// Writes whether each character's source of that name is still running.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `running` room for as many.
AfterswingStatus afterswing_crowd_has_sources(const struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *ids,
                                              uint32_t name,
                                              bool *running);

// Scales the travel of clips and montages, and not the pose. Null `scales` goes back to the
// config's.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `scales` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_translation_scales(struct AfterswingCrowd *crowd,
                                                         size_t count,
                                                         const uint64_t *ids,
                                                         const double *scales);

// Takes the animation's root motion that has built up while the caller set each root. It is in the
// root's own space as of the last call.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `motions` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_consume_root_motions(struct AfterswingCrowd *crowd,
                                                       size_t count,
                                                       const uint64_t *ids,
                                                       struct AfterswingRoot *motions);

// Writes how each character moved in the latest step.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `movements` room for as many.
AfterswingStatus afterswing_crowd_movements(const struct AfterswingCrowd *crowd,
                                            size_t count,
                                            const uint64_t *ids,
                                            struct AfterswingMovement *movements);

// Runs one fixed step. If its recorder fails, the step has still run.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_step(struct AfterswingCrowd *crowd);

// Lets `seconds` pass, and runs the fixed steps that are due. `done` may be null. If its recorder
// fails, the steps after that one stay due.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `done` must be null or have room for
// the result.
AfterswingStatus afterswing_crowd_advance(struct AfterswingCrowd *crowd,
                                          double seconds,
                                          struct AfterswingAdvance *done);

// Advances, and shows `collide` every proposed move before each step's poses. The ground comes
// after it. `collide` and `user` may be null.
//
// # Safety
//
// As for `afterswing_crowd_advance`, and `collide` must be safe to call with `user`.
AfterswingStatus afterswing_crowd_advance_against(struct AfterswingCrowd *crowd,
                                                  double seconds,
                                                  AfterswingCollide collide,
                                                  void *user,
                                                  struct AfterswingAdvance *done);

// Points at the whole crowd as bytes. They are valid until this call is repeated.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `bytes` and `size` must have room
// for their results.
AfterswingStatus afterswing_crowd_snapshot(struct AfterswingCrowd *crowd,
                                           const uint8_t **bytes,
                                           size_t *size);

// Goes back to a snapshot of a crowd with the same files, capacity and config. There is then no
// frame until the next step. A crowd that is being recorded refuses.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `bytes` must have `size` entries.
AfterswingStatus afterswing_crowd_restore(struct AfterswingCrowd *crowd,
                                          size_t size,
                                          const uint8_t *bytes);

// Records every step from the next on into a folder. With `steps` above 0, it first checks that
// the disk has room for so many.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `folder` must end in NUL.
AfterswingStatus afterswing_crowd_start_recorder(struct AfterswingCrowd *crowd,
                                                 const char *folder,
                                                 uint64_t steps);

// Adds agents.csv to the recording, which gives the name that stands behind each id.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `agents` and `names` must each have
// `count` entries, and each name must end in NUL.
AfterswingStatus afterswing_crowd_name_agents(const struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *agents,
                                              const char *const *names);

// Marks the recording complete, and puts it in the place of any earlier one. Recording stops even
// if this fails.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_finish_recorder(struct AfterswingCrowd *crowd);

// Removes what has been recorded. Any earlier recording stays as it was. Recording stops even if
// this fails.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
AfterswingStatus afterswing_crowd_discard_recorder(struct AfterswingCrowd *crowd);

// Adds one to each character's count of a tag.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_add_tag(struct AfterswingCrowd *crowd,
                                          size_t count,
                                          const uint64_t *ids,
                                          uint32_t tag);

// Takes one from each character's count of exactly that tag, unless it is 0.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_remove_tag(struct AfterswingCrowd *crowd,
                                             size_t count,
                                             const uint64_t *ids,
                                             uint32_t tag);

// Writes how often each character holds a tag and its descendants.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `counts` room for as many.
AfterswingStatus afterswing_crowd_tag_counts(const struct AfterswingCrowd *crowd,
                                             size_t count,
                                             const uint64_t *ids,
                                             uint32_t tag,
                                             uint32_t *counts);

// Every row's properties as of now, in the order of their names. A bool is 0 or 1. It is valid
// until the next call that changes the crowd, and is null if there are none.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using.
const float *afterswing_crowd_properties(const struct AfterswingCrowd *crowd);

// Makes a source with no tags, and writes its pointer to `source`.
//
// # Safety
//
// `source` must have room for a pointer.
AfterswingStatus afterswing_tag_source_new(struct AfterswingTagSource **source);

// Frees a tag source. Characters that are bound to it have no tags from their next tick. Null is
// allowed.
//
// # Safety
//
// `source` must be null, or a live source that no other thread is using. Afterwards it may not be
// used.
void afterswing_tag_source_free(struct AfterswingTagSource *source);

// Adds one to a tag's count. A crowd that does not know the tag counts its nearest parent that it
// does.
//
// # Safety
//
// `source` must be a live source, and `tag` must end in NUL.
AfterswingStatus afterswing_tag_source_add(const struct AfterswingTagSource *source,
                                           const char *tag);

// Takes one from a tag's count, unless it is 0.
//
// # Safety
//
// `source` must be a live source, and `tag` must end in NUL.
AfterswingStatus afterswing_tag_source_remove(const struct AfterswingTagSource *source,
                                              const char *tag);

// Makes characters take their tags from a source, in place of those they have. Its changes arrive
// at the start of the next advance or step.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `source` must be a live source.
AfterswingStatus afterswing_crowd_bind_tags(struct AfterswingCrowd *crowd,
                                            size_t count,
                                            const uint64_t *ids,
                                            const struct AfterswingTagSource *source);

// Leaves characters with no tags, to be set directly.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_unbind_tags(struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *ids);

// Writes whether each character is bound to a source that still exists.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `bound` room for as many.
AfterswingStatus afterswing_crowd_has_tag_sources(const struct AfterswingCrowd *crowd,
                                                  size_t count,
                                                  const uint64_t *ids,
                                                  bool *bound);

// Replaces the config's `[warp]` by that of `toml`, which has no other table. Each character keeps
// its angle.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `toml` must end in NUL.
AfterswingStatus afterswing_crowd_configure_warp(struct AfterswingCrowd *crowd, const char *toml);

// Says whether each character's pose is warped. Its angle is tracked regardless.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` and `enabled` must each have
// `count` entries.
AfterswingStatus afterswing_crowd_set_warps_enabled(struct AfterswingCrowd *crowd,
                                                    size_t count,
                                                    const uint64_t *ids,
                                                    const bool *enabled);

// Clears characters' smoothed yaw.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
AfterswingStatus afterswing_crowd_reset_warps(struct AfterswingCrowd *crowd,
                                              size_t count,
                                              const uint64_t *ids);

// Gives each warp the wanted velocity and then the pose's own, in m/s and model axes. Null
// `velocities` goes back to the root's and the clip's.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `velocities` six numbers for each.
AfterswingStatus afterswing_crowd_set_warp_velocities(struct AfterswingCrowd *crowd,
                                                      size_t count,
                                                      const uint64_t *ids,
                                                      const double *velocities);

// Writes each character's warp.
//
// # Safety
//
// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
// `warps` room for as many.
AfterswingStatus afterswing_crowd_warps(const struct AfterswingCrowd *crowd,
                                        size_t count,
                                        const uint64_t *ids,
                                        struct AfterswingWarp *warps);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* AFTERSWING_H */
