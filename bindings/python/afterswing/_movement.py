"""What moves a crowd's roots: agents, the ground, montages and sources. Also its warp."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import Handle, Handles, as_handles, as_ids, as_records, rows_of
from ._core import CrowdCore
from ._ground import Ground, GroundFunction, as_native
from ._source import Source
from ._types import stated

MONTAGE = np.dtype([("montage", "i4"), ("section", "i4"), ("time", "f8")])
WARP = np.dtype([("applied", "f4"), ("target", "f4"), ("enabled", "?")])
MOVEMENT = np.dtype(
    [
        ("velocity", "f8", 3),
        ("falling", "?"),
        ("ground_distance", "f8"),
        ("ground_height", "f8"),
        ("ground_age", "f8"),
    ]
)


def _in_world(vectors: ArrayLike) -> NDArray[np.float64]:
    """World vectors, from those or from a floor plan's ``x y``."""
    array = np.asarray(vectors, np.float64)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (2,):
        return array
    world = np.zeros((*array.shape[:-1], 3))
    world[..., 0] = array[..., 0]
    world[..., 2] = -array[..., 1]
    return world


class MovementCalls(CrowdCore):
    def follow(
        self,
        agents: ArrayLike,
        positions: ArrayLike,
        seconds: float,
        *,
        headings: ArrayLike | None = None,
        on_ground: ArrayLike | None = None,
        velocities: ArrayLike = (0, 0, 0),
        scales: ArrayLike = 1,
        types: Handles | None = None,
        seed: int = 0,
    ) -> None:
        """Says where all of a simulator's agents will be in so many ``seconds``. Then advance.

        ``agents`` are the simulator's own ids, which frames and events then carry. One that is new
        gets a character, and one that is no longer listed loses its own.

        ``positions`` are ``x y z`` in world space, or a floor plan's ``x y``, which are the world's
        X and -Z. An agent that is ``on_ground`` takes its height from the crowd's ground, as those
        of a floor plan do by default. ``headings`` are in degrees from +Z toward +X; without them,
        agents face the way they go. The other arguments count only when an agent arrives.
        """
        who = as_ids(agents, "agents")
        if np.asarray(agents).dtype.kind == "i" and (who >= 2**63).any():
            raise ValueError("an agent's id cannot be negative")
        points = np.asarray(positions, np.float64)
        rows = rows_of(
            len(who),
            positions=(_in_world(points), 3),
            velocities=(_in_world(velocities), 3),
            headings=(0 if headings is None else headings, 1),
            scales=(scales, 1),
            types=(as_handles(types, lambda it: self._handle_or_none("agent_types", it)), 1),
            on_ground=(points.shape[-1:] == (2,) if on_ground is None else on_ground, 1),
        )
        self._native.follow(who, rows, (seed, headings is not None), seconds)

    def agents(self, agents: ArrayLike) -> NDArray[np.uint64]:
        """The id of each agent's character, or 0 for an agent that is not present."""
        return self._native.agents(as_ids(agents, "agents"))

    def gait_notes(self) -> list[str]:
        """Which clips agents use and at what speeds, and why they leave the others."""
        return self._native.gait_notes()[0]

    def gait_warnings(self) -> list[str]:
        """What keeps agents from walking as well as they could."""
        return self._native.gait_notes()[1]

    def set_ground(self, ground: Ground | GroundFunction | None) -> None:
        """Gives the crowd a ground to walk on and to fall to. A snapshot does not hold it.

        A function takes ``[n, 3]`` points, and gives the height under each, or a tuple of heights
        and normals. Steps call it from their own threads, and so wait for the GIL.
        """
        self._native.set_ground(as_native(ground))

    def movements(self, ids: ArrayLike) -> NDArray[np.void]:
        """How each character moved in the latest step.

        The records have ``velocity``, ``falling``, ``ground_distance``, ``ground_height`` and
        ``ground_age``. What is not known is NaN.
        """
        return as_records(self._get("movements", ids), MOVEMENT)

    def set_translation_scales(self, ids: ArrayLike, scales: ArrayLike | None) -> None:
        """Scales the travel of clips and montages. ``None`` goes back to the config's."""
        self._set_or_clear("translation_scales", ids, scales)

    def consume_root_motions(self, ids: ArrayLike) -> NDArray[np.float64]:
        """Takes the clips' travel since the last call from roots that are set: ``[n, 7]``."""
        return self._get("consume_root_motions", ids).reshape(-1, 7)

    def play_montages(self, ids: ArrayLike, montage: Handle, speeds: ArrayLike = 1) -> None:
        """Plays a ``[[montage]]`` on the whole body. One that is playing blends out."""
        self._set("play_montages", ids, speeds, handle=self._handle("montages", montage))

    def stop_montages(self, ids: ArrayLike) -> None:
        """Blends out any montage that these characters play."""
        self._tell("stop_montages", ids)

    def jump_to_section(self, id: int, section: str) -> None:
        """Blends to a section of the montage that one character plays, now."""
        self._native.jump_to_section(id, section)

    def set_next_section(self, id: int, section: str) -> None:
        """Says which section follows the current one, this time. That is how a loop is left."""
        self._native.set_next_section(id, section)

    def seek_montage(self, id: int, seconds: float) -> None:
        """Blends to a time in the clip of the montage that one character plays, now."""
        self._native.seek_montage(id, seconds)

    def montages(self, ids: ArrayLike) -> NDArray[np.void]:
        """Records of each ``montage``'s handle, its ``section``'s index and its ``time``.

        No montage, or no section, is -1.
        """
        return as_records(self._get("montages", ids), MONTAGE)

    def add_sources(self, ids: ArrayLike, name: int, source: Source) -> None:
        """Starts a source with the next step, in place of any that has the number ``name``."""
        who = as_ids(ids)
        self._native.add_sources(who, name, *source._for(len(who)))

    def remove_sources(self, ids: ArrayLike, name: int) -> None:
        """Ends a source now, with its finish. One that has ended already is no error."""
        self._tell("remove_sources", ids, name)

    def set_source_targets(self, ids: ArrayLike, name: int, targets: ArrayLike) -> None:
        """Moves the target of a move-to, or the centre of a radial source."""
        self._set("source_targets", ids, targets, 3, handle=name)

    def has_sources(self, ids: ArrayLike, name: int) -> NDArray[np.bool_]:
        """Whether each character's source of that number is still running."""
        return self._get("has_sources", ids, name).astype(bool)

    def configure_warp(self, warp: Mapping[str, Any]) -> None:
        """Replaces the config's ``[warp]`` by these keys. Each character keeps its angle."""
        self._native.configure_warp(_native.resolve_config(*stated({"warp": warp})))

    def set_warps_enabled(self, ids: ArrayLike, enabled: ArrayLike) -> None:
        """Says whether poses are warped. Their angles are tracked regardless."""
        self._set("warps_enabled", ids, enabled)

    def reset_warps(self, ids: ArrayLike) -> None:
        """Clears characters' smoothed yaw."""
        self._tell("reset_warps", ids)

    def set_warp_velocities(self, ids: ArrayLike, velocities: ArrayLike | None) -> None:
        """Gives each warp ``[2, 3]``: the wanted velocity and the pose's own, in model axes.

        ``None`` goes back to the root's and the clip's.
        """
        self._set_or_clear("warp_velocities", ids, velocities, 2, 3)

    def warps(self, ids: ArrayLike) -> NDArray[np.void]:
        """Records of the ``applied`` and ``target`` yaw in degrees, and of ``enabled``."""
        return as_records(self._get("warps", ids), WARP)
