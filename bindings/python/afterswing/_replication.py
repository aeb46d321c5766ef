"""The two kinds of client. Times are the server's step counts."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._moves import Collide, native_collision

if TYPE_CHECKING:
    from ._crowd import Crowd


class MovementState(bytes):
    """All that decides how one character moves on, as bytes to send."""

    @property
    def step(self) -> int:
        """How many steps the character's crowd had run."""
        return _native.read_movement(self)[0]

    @property
    def root(self) -> NDArray[np.float64]:
        """The character's root, without any smoothing."""
        return np.array(_native.read_movement(self)[1])


class Proxy:
    """Shows a character of the client's own crowd that a server controls."""

    def __init__(self, crowd: "Crowd", id: int) -> None:
        self._crowd = crowd._native
        self._native = _native.Proxy(id)

    def receive(self, state: bytes) -> None:
        """Buffers a state. They may come in any order, twice or not at all."""
        self._native.receive(self._crowd, state)

    def update(self, now: int, *, collide: Collide | None = None) -> None:
        """Replays from the newest state that is not after ``now``. Call it before a step."""
        self._native.update(self._crowd, now, native_collision(collide))


class Owner:
    """Predicts a character that this client controls, and takes the server's corrections."""

    def __init__(self, crowd: "Crowd", id: int) -> None:
        self._crowd = crowd._native
        self._native = _native.Owner(id)

    @contextlib.contextmanager
    def input(self, now: int) -> Iterator[None]:
        """Saves what a ``with`` block does to the character's movement.

        The server should do the same when it has run ``now`` steps.
        """
        self._native.begin_input(self._crowd, now)
        try:
            yield
        finally:
            self._native.end_input(self._crowd)

    def correct(self, state: bytes, now: int, *, collide: Collide | None = None) -> bool:
        """Replays the saved inputs from the server's state, and says whether that was taken."""
        return self._native.correct(self._crowd, state, now, native_collision(collide))
