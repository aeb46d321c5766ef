"""Generated from the engine, by `AFTERSWING_UPDATE_DOCS=1 cargo test -p afterswing-c`."""

import enum

#: Every channel of a frame, with its element.
CHANNELS = {
    "pose": "<f4",
    "root": "<f8",
    "id": "<u8",
    "energy": "<f4",
    "stage": "|u1",
    "flags": "<u2",
    "skinning": "<f4",
    "property": "<f4",
    "preparation": "<f4",
    "trend": "<f4",
    "response": "<f4",
}
#: The config's lists of names, in the engine's order.
NAME_LISTS = (
    "signals",
    "modules",
    "regions",
    "montages",
    "tags",
    "items",
    "properties",
    "agent_types",
)


class Flags(enum.IntFlag):
    """What happened to a character in a step."""

    #: A character holds the row.
    ALIVE = 1
    #: The character's root jumped, or the caller teleported it.
    TELEPORTED = 2
    #: The character's pose, or one of its chains, jumped.
    POSE_CUT = 4
    #: The character's history started again, so it shows the source pose.
    HISTORY_RESET = 8
    #: The character's history went on, but its velocities ignored this step.
    DERIVATIVES_SUPPRESSED = 16
    #: The character sleeps.
    ASLEEP = 32
    #: The character's state stopped being finite, and was reset.
    NON_FINITE = 64


class Stage(enum.IntEnum):
    """Where a region is in an action."""

    #: The region is at rest, between cycles.
    STARTING_POSE = 0
    #: The region winds up for an action.
    ANTICIPATION = 1
    #: The region makes its stroke, up to the peak.
    ACTION = 2
    #: The region carries on past the peak.
    OVERSHOOT = 3
    #: The region comes back against the action.
    RECOIL = 4
    #: The region comes to rest.
    SETTLE = 5


class Detail(enum.IntEnum):
    """How much work a character gets."""

    #: Everything that is configured.
    FULL = 0
    #: It moves and animates, with no secondary motion and no analysis.
    POSE_ONLY = 1
    #: Its clip and root stand still, and it shows its source pose. It costs next to nothing.
    ASLEEP = 2


class ActionMark(enum.IntEnum):
    """A boundary in a character's animation, for the stage analysis."""

    #: Opens an action window, and arms every region for a new cycle at once.
    START = 0
    #: Closes the window and the current cycle. The next cycle waits for quiet.
    END = 1
    #: `Start`, if `use_montage_action_boundaries` is on.
    MONTAGE_START = 2
    #: The same, if `treat_montage_sections_as_separate_actions` is on as well.
    MONTAGE_SECTION = 3
    #: `End`, if `use_montage_action_boundaries` is on.
    MONTAGE_END = 4
    #: The next step's motion is a change of animation: keep the stages, and restart velocities.
    REBASE = 5
    #: The same, and forget the stages too.
    RESET = 6
