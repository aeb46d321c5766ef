"""Stepping many characters at once."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._analysis import AnalysisCalls
from ._asset import Asset, load, resolve, retargeting_of
from ._columns import Handles, as_handles, as_ids, as_records, as_roots, each, rows_of
from ._movement import MovementCalls
from ._moves import Collide, native_collision
from ._replication import MovementState
from ._state import StateCalls
from ._tables import CHANNELS, Detail
from ._types import EVENT, Config, Schema, StrPath, find_clip, member_of, schema_of, warn_of

PLAYING = np.dtype([("clip", "u4"), ("time", "f8"), ("speed", "f8")])


class Advance(NamedTuple):
    """What :meth:`Crowd.advance` did."""

    steps: int
    #: The share of a step that has passed since the last, for a renderer to blend by.
    alpha: float
    #: The time that was dropped, because catching up would have taken too many steps.
    dropped_seconds: float


def standard_config() -> dict[str, Any]:
    """Every setting of the standard scene."""
    config: dict[str, Any] = json.loads(_native.Rig.standard()[1])
    return config


class Crowd(AnalysisCalls, MovementCalls, StateCalls):
    """Up to ``capacity`` characters that share a skeleton, its clips and a config.

    ``source`` is one file or several, or an :class:`Asset`; without it, the standard scene's
    creature. ``config`` and ``chains`` are as for :func:`bake`.

    A setter takes an array of ids, and a value for each or one for all. A root is
    ``x y z qx qy qz qw``, or just ``x y z``. A call that raises has changed nothing. A getter
    that takes ids gives a value for each. A frame's arrays have a row for each of ``capacity``, and
    are copies.
    """

    def __init__(
        self,
        source: StrPath | Iterable[StrPath] | Asset | None = None,
        *,
        capacity: int,
        config: Config | None = None,
        chains: Iterable[tuple[str, str]] | None = None,
    ) -> None:
        if capacity < 1:
            raise ValueError("a crowd needs room for at least one character")
        if source is None:
            rig, default = _native.Rig.standard()
        else:
            if isinstance(source, Asset):
                asset = source
            else:
                asset = load(source, retarget=retargeting_of(config))
            rig, default = asset._native.rig(), asset._native.guess()
        self._native = _native.Crowd(rig, resolve(config, default, chains), capacity)
        self._joints = rig.joints()
        self.capacity: int = capacity
        self.clip_names: list[str] = rig.clips()
        self.schema: Schema = schema_of(json.loads(self._native.schema()))
        #: What the latest :meth:`step` or :meth:`advance` raised, as records of ``EVENT``.
        self.events: NDArray[np.void] = np.zeros(0, EVENT)
        #: How many more did not fit in ``output.events_per_character``.
        self.events_dropped: int = 0
        warn_of(self._native.warnings())

    def __len__(self) -> int:
        return self._native.state()[0]

    @property
    def steps(self) -> int:
        """How many steps have run."""
        return self._native.state()[1]

    @property
    def simd(self) -> str:
        """The instruction set: ``avx512``, ``avx2`` or ``portable``."""
        return self._native.state()[2]

    def set_simd(self, simd: str) -> None:
        """Switches the instruction set, which changes speed and never results."""
        self._native.set_simd(simd)

    def config(self) -> dict[str, Any]:
        """A copy of every setting."""
        config: dict[str, Any] = json.loads(self._native.config())
        return config

    def contains(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Whether each id names one of this crowd's characters."""
        return self._get("contains", ids).astype(bool)

    def ids(self) -> NDArray[np.uint64]:
        """Every character, in row order. :meth:`rows` says where each is in the other arrays."""
        return self._native.ids()

    def rows(self, ids: ArrayLike) -> NDArray[np.int64]:
        """The row that each character keeps for life."""
        return self._native.rows(as_ids(ids))

    def spawn(
        self,
        roots: ArrayLike,
        *,
        clip: Handles = 0,
        time: ArrayLike = 0,
        speed: ArrayLike = 1,
        loop: ArrayLike = True,
        scale: ArrayLike = 1,
    ) -> NDArray[np.uint64]:
        """Adds a character at each root, ``time`` seconds into its clip, and returns their ids."""
        count = len(np.atleast_2d(np.asarray(roots)))
        plays = self._plays(count, clip, time=time, speed=speed, loop=loop, fade=0)
        return self._native.spawn(
            as_roots(roots, count), each("scale", scale, (count,), np.float32), plays
        )

    def populate(self, seed: int = 0) -> NDArray[np.uint64]:
        """Fills the crowd on a grid, as ``afterswing run FILE`` does, and returns all ids."""
        self._native.populate(seed)
        return self.ids()

    def despawn(self, ids: ArrayLike) -> None:
        """Removes characters. Their ids are stale from then on."""
        self._native.despawn(as_ids(ids))

    def play(
        self,
        ids: ArrayLike,
        clip: Handles,
        *,
        time: ArrayLike = 0,
        speed: ArrayLike = 1,
        loop: ArrayLike = True,
        fade: ArrayLike = 0,
    ) -> None:
        """Starts clips, with a crossfade of ``fade`` seconds."""
        who = as_ids(ids)
        plays = self._plays(len(who), clip, time=time, speed=speed, loop=loop, fade=fade)
        self._native.set("play", who, 0, plays)

    def playing(self, ids: ArrayLike) -> NDArray[np.void]:
        """Records of each character's ``clip`` by index, its ``time`` in it, and its ``speed``."""
        return as_records(self._get("playing", ids), PLAYING)

    def root(self, ids: ArrayLike) -> NDArray[np.float64]:
        """``[n, 7]`` after the latest step, teleport or restore. :meth:`roots` is the frame's."""
        return self._get("root", ids).reshape(-1, 7)

    def set_roots(self, ids: ArrayLike, roots: ArrayLike) -> None:
        """Says where roots are at the end of the next advance. Clips no longer move them."""
        who = as_ids(ids)
        self._native.set("roots", who, 0, as_roots(roots, len(who)))

    def set_velocities(self, ids: ArrayLike, velocities: ArrayLike) -> None:
        """Gives characters a velocity in m/s, in place of their clips' travel."""
        self._set("velocities", ids, velocities, 3)

    def set_headings(self, ids: ArrayLike, headings: ArrayLike) -> None:
        """Turns characters toward headings, in degrees from +Z toward +X."""
        self._set("headings", ids, headings)

    def release_roots(self, ids: ArrayLike) -> None:
        """Lets clips move the roots again."""
        self._tell("release", ids)

    def set_speeds(self, ids: ArrayLike, speeds: ArrayLike) -> None:
        """Changes the pace of the clips that are playing."""
        self._set("speeds", ids, speeds)

    def set_scales(self, ids: ArrayLike, scales: ArrayLike) -> None:
        """Changes characters' sizes."""
        self._set("scales", ids, scales)

    def set_local_poses(self, ids: ArrayLike, poses: ArrayLike) -> None:
        """Pushes ``[joints, 8]`` parent-relative poses for the next advance, in place of clips."""
        who = as_ids(ids)
        self._native.set_local_poses(
            who, each("poses", poses, (len(who), self._joints, 8), np.float32)
        )

    def teleport(self, ids: ArrayLike, roots: ArrayLike, *, carry_history: bool = False) -> None:
        """Puts characters elsewhere at once. Secondary motion restarts, unless it is carried."""
        who = as_ids(ids)
        what = "carry" if carry_history else "teleport"
        self._native.set(what, who, 0, as_roots(roots, len(who)))

    def set_details(self, ids: ArrayLike, details: Handles) -> None:
        """Changes how much work characters get: a :class:`Detail`, or its name in lower case."""
        self._set("details", ids, as_handles(details, lambda it: member_of(Detail, "a detail", it)))

    def details(self, ids: ArrayLike) -> NDArray[np.uint8]:
        """Each character's :class:`Detail`."""
        return self._get("details", ids).astype(np.uint8)

    def step(self, steps: int = 1) -> None:
        """Runs so many fixed steps. Ctrl-C stops it between two of them."""
        if steps < 0:
            raise ValueError(f"cannot run {steps} steps")
        self._keep_events(*self._native.step(steps))

    def advance(self, seconds: float, *, collide: Collide | None = None) -> Advance:
        """Lets time pass, and runs the fixed steps that are due.

        Before each step's poses, ``collide`` gets every proposed move as records of ``MOVE``, and
        may change their ``to`` in place. The ground comes after it.
        """
        events, done = self._native.advance(seconds, native_collision(collide))
        self._keep_events(*events)
        return Advance(*done)

    def poses(
        self, out: NDArray[np.float32] | None = None, *, previous: bool = False
    ) -> NDArray[np.float32]:
        """``[rows, joints, 8]`` in model space. ``out`` is an earlier result to write over.

        With ``previous``, it is the step before the latest, which a renderer blends from.
        """
        return self.channel("pose", out, previous=previous)

    def roots(self, *, previous: bool = False) -> NDArray[np.float64]:
        """``[rows, 7]``."""
        return self.channel("root", previous=previous)

    def skinning(self) -> NDArray[np.float32]:
        """``[rows, joints, 3, 4]``, if ``output.channels`` has ``skinning``."""
        return self.channel("skinning")

    def flags(self) -> NDArray[np.uint16]:
        """``[rows]``, of :class:`Flags` bits."""
        return self.channel("flags")

    def energies(self) -> NDArray[np.float32]:
        """``[rows, regions]`` of action energy."""
        return self.channel("energy")

    def stages(self) -> NDArray[np.uint8]:
        """``[rows, regions]`` of :class:`Stage` numbers."""
        return self.channel("stage")

    def channel(
        self, name: str, out: NDArray[Any] | None = None, *, previous: bool = False
    ) -> NDArray[Any]:
        """Any of ``output.channels``, such as ``id`` or ``response``, as for :meth:`poses`."""
        if name not in CHANNELS:
            raise ValueError(f"a channel must be one of {list(CHANNELS)}, not {name!r}")
        shape = tuple(self._native.shape(name))
        dtype = np.dtype(CHANNELS[name])
        if out is None:
            out = np.empty(shape, dtype)
        elif out.shape != shape or out.dtype != dtype or not out.flags.carray:
            raise ValueError(f"out must be a writable, contiguous {dtype} array of shape {shape}")
        self._native.read(name, previous, out.reshape(-1).view(np.uint8))
        return out

    def publish_to_feed(self, path: StrPath) -> None:
        """Writes frames into a feed from the next step on, for :func:`open_feed` to view."""
        self._native.publish_to_feed(path)

    def snapshot(self) -> bytes:
        """The whole state, for :meth:`restore`."""
        return self._native.snapshot()

    def restore(self, snapshot: bytes) -> None:
        """Goes back to a snapshot of a crowd with the same clips, capacity and config.

        A snapshot holds no frames, so :meth:`poses` and the like raise until the next step, and
        with ``previous`` until the one after.
        """
        self._native.restore(snapshot)

    def export_movement(self, id: int) -> MovementState:
        """One character's movement, for a :class:`Proxy` or an :class:`Owner` in another crowd."""
        return MovementState(self._native.export_movement(id))

    def _plays(self, count: int, clip: Handles, **columns: ArrayLike) -> NDArray[np.float64]:
        clips = as_handles(clip, lambda it: find_clip(it, self.clip_names))
        return rows_of(count, clip=(clips, 1), **{name: (it, 1) for name, it in columns.items()})

    def _keep_events(self, records: NDArray[np.uint8], dropped: int) -> None:
        self.events = records.view(EVENT)
        self.events_dropped = dropped
