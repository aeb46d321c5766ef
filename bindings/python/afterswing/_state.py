"""What a crowd's characters are and hold: tags, items, view pitch and presentation actions."""

import enum
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import Handle, Handles, as_handles, as_ids, as_records, each
from ._core import CrowdCore

REQUEST = np.dtype([("answer", "u1"), ("instance", "u8")])
OVERLAY = np.dtype(
    [
        ("blend_time", "f8"),
        ("blend_weight", "f8"),
        ("pitch_weight", "f8"),
        ("min_pitch_degrees", "f8"),
        ("max_pitch_degrees", "f8"),
    ]
)
PRESENTATION = np.dtype(
    [
        ("instance", "u8"),
        ("item", "u4"),
        ("tag", "u4"),
        ("blends", "f8", 2),
        ("time", "f8"),
        ("duration", "f8"),
        ("terminal", "?"),
    ]
)


class Answer(enum.IntEnum):
    """What became of a request for a presentation action."""

    STARTED = 0
    #: The character has no item, or an invalid one.
    NO_ITEM = 1
    #: The character's item has no action with that tag.
    NO_SUCH_ACTION = 2
    #: The character's item is in custom mode.
    UNSUPPORTED = 3


class TagSource:
    """Counted tags that gameplay code owns, and that any thread may change.

    Characters that are bound to it take a change at their crowd's next advance or step. They do not
    keep it alive, and have no tags once it is gone.
    """

    def __init__(self) -> None:
        self._native = _native.TagSource()

    def add(self, tag: str) -> None:
        """Adds one to a tag's count. A crowd that lacks the tag counts its nearest parent."""
        self._native.add(tag)

    def remove(self, tag: str) -> None:
        """Takes one from a tag's count, unless it is 0."""
        self._native.remove(tag)


class StateCalls(CrowdCore):
    def add_tag(self, ids: ArrayLike, tag: Handle) -> None:
        """Adds one to each character's count of a tag of ``[tags]``."""
        self._tell("add_tag", ids, self._handle("tags", tag))

    def remove_tag(self, ids: ArrayLike, tag: Handle) -> None:
        """Takes one from each character's count of exactly that tag, unless it is 0."""
        self._tell("remove_tag", ids, self._handle("tags", tag))

    def tag_counts(self, ids: ArrayLike, tag: Handle) -> NDArray[np.uint32]:
        """How often each character holds a tag and its descendants."""
        return self._get("tag_counts", ids, self._handle("tags", tag)).astype(np.uint32)

    def tags(self, id: int) -> list[str]:
        """The tags that one character holds itself, in alphabetical order."""
        return self._native.tags(id)

    def properties(self) -> NDArray[np.float32]:
        """``[rows, properties]`` as of now. A bool is 0 or 1."""
        return self._native.properties().reshape(self._native.shape("property"))

    def bind_tags(self, ids: ArrayLike, source: TagSource) -> None:
        """Makes characters take their tags from a source, in place of those they have."""
        self._native.bind_tags(as_ids(ids), source._native)

    def unbind_tags(self, ids: ArrayLike) -> None:
        """Leaves characters with no tags, to be set directly."""
        self._tell("unbind_tags", ids)

    def has_tag_sources(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Whether each character is bound to a source that still exists."""
        return self._get("has_tag_sources", ids).astype(bool)

    def set_items(self, ids: ArrayLike, items: Handles | Sequence[Handle | None] | None) -> None:
        """Gives characters an ``[[item]]``, or none for ``None`` or -1."""
        self._set("items", ids, as_handles(items, lambda it: self._handle_or_none("items", it)))

    def items(self, ids: ArrayLike) -> NDArray[np.int32]:
        """The handle of each character's item, or -1."""
        return self._get("items", ids).astype(np.int32)

    def held_poses(self, ids: ArrayLike) -> NDArray[np.int32]:
        """The index of the clip that each character's item picks for its tags, or -1."""
        return self._get("held_poses", ids).astype(np.int32)

    def overlays(self, ids: ArrayLike) -> NDArray[np.void]:
        """The settings that each character's overlay follows.

        The records have ``blend_time``, ``blend_weight``, ``pitch_weight``, ``min_pitch_degrees``
        and ``max_pitch_degrees``.
        """
        return as_records(self._get("overlays", ids), OVERLAY)

    def set_overlay_poses(self, ids: ArrayLike, poses: ArrayLike) -> None:
        """Supplies ``[joints, 8]`` parent-relative overlays for items in custom mode."""
        who = as_ids(ids)
        flat = each("poses", poses, (len(who), self._joints, 8), np.float32)
        self._native.set_overlay_poses(who, flat)

    def set_controller_pitches(self, ids: ArrayLike, degrees: ArrayLike | None) -> None:
        """Gives controllers' pitch, positive upward. With ``None``, the replicated aim counts."""
        self._set_or_clear("controller_pitches", ids, degrees)

    def set_aim_pitches(self, ids: ArrayLike, degrees: ArrayLike) -> None:
        """Gives the pitch of characters' replicated aim, positive upward."""
        self._set("aim_pitches", ids, degrees)

    def view_pitches(self, ids: ArrayLike) -> NDArray[np.float64]:
        """Each character's view pitch as the overlay takes it, in degrees positive downward."""
        return self._get("view_pitches", ids)

    def play_presentations(self, ids: ArrayLike, tag: Handle) -> NDArray[np.void]:
        """Plays the action that each character's item has for a tag, through the item's mask.

        The records have an :class:`Answer` as ``answer``, and the action's ``instance`` or 0.
        """
        return as_records(self._get("play_presentations", ids, self._handle("tags", tag)), REQUEST)

    def stop_presentations(self, ids: ArrayLike) -> None:
        """Cancels any presentation action that these characters play."""
        self._tell("stop_presentations", ids)

    def presentations(self, ids: ArrayLike) -> NDArray[np.void]:
        """Each character's presentation action, or zeros if it has none.

        The records have ``instance``, the handles ``item`` and ``tag``, ``blends``, ``time``,
        ``duration``, and ``terminal`` if the action has just ended.
        """
        return as_records(self._get("presentations", ids), PRESENTATION)
