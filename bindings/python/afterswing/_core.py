"""What every part of a crowd's interface needs: the engine, and its names."""

import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import Handle, as_ids, each
from ._tables import NAME_LISTS


def _list_number(kind: str) -> int:
    if kind not in NAME_LISTS:
        raise ValueError(f"a list of names must be one of {NAME_LISTS}, not {kind!r}")
    return NAME_LISTS.index(kind)


class CrowdCore:
    _native: _native.Crowd
    #: The joints of the whole skeleton.
    _joints: int

    def names(self, kind: str) -> list[str]:
        """The names of a list, in the order of their handles.

        ``kind`` is ``signals``, ``modules``, ``regions``, ``montages``, ``tags``, ``items``,
        ``properties`` or ``agent_types``.
        """
        return self._native.names(_list_number(kind))

    def find(self, kind: str, name: str) -> int:
        """The handle of one of :meth:`names`. Every call that takes a name takes its handle too."""
        return self._native.find(_list_number(kind), name)

    def _handle(self, kind: str, choice: Handle) -> int:
        if isinstance(choice, str):
            return self.find(kind, choice)
        if not 0 <= operator.index(choice) < 2**32:
            raise ValueError(f"{choice} is not a handle of {kind}")
        return operator.index(choice)

    def _handle_or_none(self, kind: str, choice: Handle | None) -> int:
        return -1 if choice is None or choice == -1 else self._handle(kind, choice)

    def _set(
        self, what: str, ids: ArrayLike, values: ArrayLike, *shape: int, handle: int = 0
    ) -> None:
        who = as_ids(ids)
        self._native.set(what, who, handle, each(what, values, (len(who), *shape)))

    def _set_or_clear(
        self, what: str, ids: ArrayLike, values: ArrayLike | None, *shape: int
    ) -> None:
        if values is None:
            self._tell(what, ids)
        else:
            self._set(what, ids, values, *shape)

    def _tell(self, what: str, ids: ArrayLike, handle: int = 0) -> None:
        self._native.set(what, as_ids(ids), handle, None)

    def _get(self, what: str, ids: ArrayLike, handle: int = 0) -> NDArray[np.float64]:
        return self._native.get(what, as_ids(ids), handle)
