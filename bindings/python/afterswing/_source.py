"""Root motion sources: pushes, dashes and jumps that no clip holds."""

import dataclasses
import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import rows_of
from ._types import to_json


@dataclasses.dataclass(frozen=True, eq=False)
class Source:
    """Motion for :meth:`Crowd.add_sources`, in world axes and metres.

    Each vector and number is one for all characters, or one each. A curve is ``[x, y]`` keys, and
    is shared. Start from one of the four constructors; each other method gives a changed copy.
    """

    _force: str
    _vector: ArrayLike
    _seconds: ArrayLike | None = None
    _size: ArrayLike = 0
    _speed: ArrayLike = 0
    _falloff: ArrayLike | None = None
    _curve: ArrayLike | None = None
    _additive: bool = False
    _priority: int = 0
    _finish: object = None

    @staticmethod
    def constant(velocity: ArrayLike) -> "Source":
        """A steady velocity in m/s, until it is removed."""
        return Source("constant", velocity)

    @staticmethod
    def radial(
        centre: ArrayLike, radius: ArrayLike, speed: ArrayLike, falloff: ArrayLike | None = None
    ) -> "Source":
        """``speed`` away from ``centre`` while within ``radius`` of it; a negative speed pulls.

        ``falloff`` leads from the distance, as a share of the radius, to a factor on the speed.
        """
        return Source("radial", centre, _size=radius, _speed=speed, _falloff=falloff)

    @staticmethod
    def move_to(target: ArrayLike, seconds: ArrayLike) -> "Source":
        """Arrives at ``target`` after ``seconds``, and stops there."""
        return Source("move_to", target, seconds)

    @staticmethod
    def jump(travel: ArrayLike, height: ArrayLike, seconds: ArrayLike) -> "Source":
        """Covers ``travel`` in ``seconds``, on an arc that is ``height`` over the straight line."""
        return Source("jump", travel, seconds, _size=height)

    def lasting(self, seconds: ArrayLike) -> "Source":
        """Ends after this many seconds."""
        return dataclasses.replace(self, _seconds=seconds)

    def curve(self, keys: ArrayLike) -> "Source":
        """Leads from the share of its time to a factor on its speed, or to a path's progress."""
        return dataclasses.replace(self, _curve=keys)

    def additive(self) -> "Source":
        """Adds to the character's velocity, instead of overriding it."""
        return dataclasses.replace(self, _additive=True)

    def priority(self, priority: int) -> "Source":
        """Of the sources that override, the highest priority wins, and then the newest."""
        return dataclasses.replace(self, _priority=operator.index(priority))

    def finish(self, *, velocity: ArrayLike | None = None, clamp: float | None = None) -> "Source":
        """Says what carries on when it ends: this ``velocity``, or else its own last one.

        With ``clamp``, its own is no faster than so many m/s.
        """
        if velocity is not None and clamp is not None:
            raise ValueError("a finish sets a velocity or clamps one, not both")
        if velocity is not None:
            return dataclasses.replace(self, _finish={"Set": velocity})
        return dataclasses.replace(self, _finish="Keep" if clamp is None else {"Clamp": clamp})

    def _for(self, count: int) -> tuple[str, NDArray[np.float64]]:
        """What is shared, as JSON, and a row for each character."""
        shared = {
            "force": self._force,
            "has_duration": self._seconds is not None,
            "curve": self._curve,
            "falloff": self._falloff,
            "additive": self._additive,
            "priority": self._priority,
            "finish": self._finish,
        }
        rows = rows_of(
            count,
            vector=(self._vector, 3),
            radius_or_height=(self._size, 1),
            speed=(self._speed, 1),
            seconds=(0 if self._seconds is None else self._seconds, 1),
        )
        return to_json(shared), rows
