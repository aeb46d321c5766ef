"""Between what a caller gives for many characters, and the engine's flat rows of numbers."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: A name, or the handle that ``Crowd.find`` gives for it.
Handle: TypeAlias = str | int | np.integer[Any]
#: One name or handle for all, or one each.
Handles: TypeAlias = Handle | Sequence[Handle] | NDArray[Any]


def as_ids(ids: ArrayLike, name: str = "ids") -> NDArray[np.uint64]:
    array = np.atleast_1d(np.asarray(ids))
    if array.dtype.kind == "f" and isinstance(ids, list | tuple):
        # numpy takes whole numbers for floats if only some of them fit an int64.
        if all(isinstance(it, int | np.integer) and it >= 0 for it in ids):
            array = np.array(ids, np.uint64)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be a list of integers, not {array.dtype} of shape {array.shape}"
        )
    return np.require(array, np.uint64, ("C", "A"))


def _checked(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(values, dtype)
    if array.shape not in (shape, shape[1:]):
        raise ValueError(f"{name} must have shape {shape} or {shape[1:]}, not {array.shape}")
    return array


def each(
    name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type = np.float64
) -> NDArray[Any]:
    """A flat array with a value for each character, from that or from one for all."""
    array = np.broadcast_to(_checked(name, values, shape, dtype), shape)
    return np.require(array, requirements=("C", "A")).reshape(-1)


def rows_of(count: int, **columns: tuple[ArrayLike, int]) -> NDArray[np.float64]:
    """Flat rows from columns, each with its width and a value for each character or for all."""
    rows = np.empty((count, sum(width for _, width in columns.values())))
    start = 0
    for name, (values, width) in columns.items():
        if width == 1:
            rows[:, start] = _checked(name, values, (count,), np.float64)
        else:
            rows[:, start : start + width] = _checked(name, values, (count, width), np.float64)
        start += width
    return rows.reshape(-1)


def as_roots(values: ArrayLike, count: int) -> NDArray[np.float64]:
    array = np.asarray(values, np.float64)
    if array.shape not in ((count, 3), (3,)):
        return each("roots", array, (count, 7))
    roots = np.zeros((count, 7))
    roots[:, :3] = array
    roots[:, 6] = 1
    return roots.reshape(-1)


class _Found(dict[Any, int]):
    """Finds a choice when it is first asked for, so that a repeat runs no Python."""

    def __init__(self, find: Callable[[Any], int]) -> None:
        self._find = find

    def __missing__(self, choice: Any) -> int:
        self[choice] = self._find(choice)
        return self[choice]


def as_handles(choices: Any, find: Callable[[Any], int]) -> NDArray[np.int64]:
    """The handles of names or handles. ``find`` checks each that differs, and is asked once."""
    if isinstance(choices, np.ndarray) and choices.dtype.kind in "iu":
        if choices.size:
            find(choices.min())
            find(choices.max())
        return choices.astype(np.int64)
    handles = _Found(find)
    if isinstance(choices, list) and choices and isinstance(choices[0], str):
        return np.fromiter(map(handles.__getitem__, choices), np.int64, len(choices))
    array = np.asarray(choices, object)
    found = map(handles.__getitem__, array.reshape(-1).tolist())
    return np.fromiter(found, np.int64, array.size).reshape(array.shape)


def as_records(rows: NDArray[np.float64], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """Flat rows as records, whose fields take their columns in order."""
    widths = {name: math.prod(dtype[name].shape) for name in dtype.names or ()}
    table = rows.reshape(-1, sum(widths.values()))
    records = np.empty(len(table), dtype)
    start = 0
    for name, width in widths.items():
        records[name] = table[:, start : start + width].reshape(records[name].shape)
        start += width
    return records
