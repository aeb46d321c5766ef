"""The caller's own collision."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

#: Where one step would take a character, in world space.
MOVE = np.dtype([("id", "u8"), ("from", "f8", 3), ("velocity", "f8", 3), ("to", "f8", 3)])
#: Takes records of ``MOVE``, and changes their ``to`` in place to where each root really ends.
Collide: TypeAlias = Callable[[NDArray[np.void]], None]


def native_collision(collide: Collide | None) -> object:
    if collide is None:
        return None
    if not callable(collide):
        raise TypeError(f"collide must be a function, not {collide!r}")

    def ends(ids: NDArray[np.uint64], rows: NDArray[np.float64]) -> NDArray[np.float64]:
        moves = np.empty(len(ids), MOVE)
        moves["id"] = ids
        moves["from"], moves["velocity"], moves["to"] = rows.reshape(-1, 3, 3).swapaxes(0, 1)
        if collide(moves) is not None:
            raise TypeError('collide must change moves["to"] in place, and return nothing')
        if not np.array_equal(moves["id"], ids):
            raise ValueError("collide must keep the moves in their order")
        return np.ascontiguousarray(moves["to"]).reshape(-1)

    return ends
