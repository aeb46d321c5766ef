"""What characters stand on."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import rows_of
from ._types import StrPath, unit_text

#: Takes ``[n, 3]`` points, and gives the height under each, or a tuple of heights and normals.
GroundFunction: TypeAlias = Callable[[NDArray[np.float64]], Any]


def _flat(name: str, values: ArrayLike, *shape: int) -> NDArray[np.float64]:
    array = np.require(values, np.float64, ("C", "A"))
    if array.shape[1:] != shape:
        raise ValueError(f"{name} must have shape {('n', *shape)}, not {array.shape}")
    return array.reshape(-1)


def _numbers(name: str, values: ArrayLike, count: int) -> list[float]:
    array = np.asarray(values, np.float64)
    if array.shape != (count,):
        raise ValueError(f"{name} must be {count} numbers, not of shape {array.shape}")
    return list(map(float, array))


class Ground:
    """A terrain for :meth:`Crowd.set_ground`, in world space. Crowds can share one."""

    def __init__(self, native: _native.Ground, bounds: ArrayLike | None = None) -> None:
        self._native = native
        #: For a file's ground, the lowest and the highest corner of the box around its floors.
        self.bounds: NDArray[np.float64] | None = None if bounds is None else np.array(bounds)

    @staticmethod
    def level(height: float = 0) -> "Ground":
        """A level plane."""
        return Ground.plane((0, height, 0), (0, 1, 0))

    @staticmethod
    def plane(point: ArrayLike, normal: ArrayLike) -> "Ground":
        """The plane through ``point``, with a ``normal`` that leads upward."""
        return Ground(
            _native.Ground.plane(_numbers("point", point, 3), _numbers("normal", normal, 3))
        )

    @staticmethod
    def height_field(heights: ArrayLike, spacing: float, corner: ArrayLike = (0, 0)) -> "Ground":
        """A grid of ``heights[z, x]``, whose first is at the ``x z`` of ``corner``.

        There is no ground outside it, or around a NaN.
        """
        grid = np.require(heights, np.float32, ("C", "A"))
        if grid.ndim != 2:
            raise ValueError(f"heights must have two axes, not shape {grid.shape}")
        start = _numbers("corner", corner, 2)
        return Ground(_native.Ground.height_field(start, spacing, grid.shape[1], grid.reshape(-1)))

    @staticmethod
    def mesh(triangles: ArrayLike) -> "Ground":
        """Floors, ramps and stairs as ``[n, 3, 3]`` corners. Storeys may lie above each other."""
        return Ground(_native.Ground.mesh(_flat("triangles", triangles, 3, 3)))

    @staticmethod
    def load(
        path: StrPath,
        *,
        unit: str | float | None = None,
        up: str | None = None,
        spacing: float | None = None,
        origin: ArrayLike | None = None,
    ) -> "Ground":
        """Reads a glTF or GLB mesh, an ESRI ASCII grid or a .npy grid, as ``--ground`` does."""
        start = None if origin is None else _numbers("origin", origin, 2)
        return Ground(*_native.Ground.load(path, unit_text(unit), up, spacing, start))

    def surfaces(self, points: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The height under each of ``[n, 3]`` points, and the upward normal there.

        Where there is no surface, the height is not finite.
        """
        heights, normals = self._native.surfaces(_flat("points", points, 3))
        return heights, normals.reshape(-1, 3)

    def heights(self, points: ArrayLike) -> NDArray[np.float64]:
        """The heights of :meth:`surfaces`."""
        return self.surfaces(points)[0]


def as_native(ground: Ground | GroundFunction | None) -> object:
    if ground is None:
        return None
    if isinstance(ground, Ground):
        return ground._native
    if not callable(ground):
        raise TypeError(f"a ground must be a Ground, a function or None, not {ground!r}")

    def surfaces(flat: NDArray[np.float64]) -> NDArray[np.float64]:
        points = flat.reshape(-1, 3)
        found = ground(points)
        heights, normals = found if isinstance(found, tuple) else (found, (0, 1, 0))
        if heights is None:
            raise TypeError("a ground's function must return the heights")
        return rows_of(len(points), heights=(heights, 1), normals=(normals, 3))

    return surfaces
