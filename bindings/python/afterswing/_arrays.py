"""A dict of arrays, such as a loaded pickle, in the place of a file."""

import contextlib
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._types import StrPath, path_list

#: Files or folders, or what a ``.npz`` file would hold.
Source: TypeAlias = StrPath | Iterable[StrPath] | Mapping[str, Any]


def _numbers(value: Any) -> NDArray[Any] | None:
    """An array of numbers, or ``None`` for text and other objects."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "fiu" else None


@contextlib.contextmanager
def as_paths(source: Source) -> Iterator[list[StrPath]]:
    """The paths of ``source``. A mapping is a temporary ``arrays.npz``, and so reads like one."""
    if not isinstance(source, Mapping):
        yield path_list(source)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "arrays.npz")
        # numpy.savez would take keys such as "file" for its own arguments.
        with zipfile.ZipFile(path, "w") as archive:
            for name, value in source.items():
                if (array := _numbers(value)) is not None:
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                        np.save(entry, array, allow_pickle=False)
            if not archive.namelist():
                raise ValueError(f"none of the keys {list(source)[:8]} holds an array of numbers")
        yield [path]
