"""Writing a recording, and exporting one as a glTF scene."""

import json
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._asset import Asset, load
from ._columns import as_ids
from ._crowd import Crowd
from ._types import StrPath, to_json, warn_of


class Recorder:
    """Records every step of a crowd from its next on, for :func:`open_recording`.

    An earlier recording in ``folder`` is replaced only by :meth:`finish`, which the end of a
    ``with`` block calls. After an exception, the frames stay there as an unfinished recording.
    With ``steps``, it first checks that the disk has room for so many.
    """

    def __init__(self, folder: StrPath, crowd: Crowd, *, steps: int | None = None) -> None:
        crowd._native.start_recorder(folder, steps)
        self._crowd: _native.Crowd | None = crowd._native

    def name_agents(self, agents: Mapping[str, int]) -> None:
        """Adds ``agents.csv``, which gives the name that stands behind each id."""
        self._open().name_agents(list(agents.items()))

    def finish(self) -> None:
        """Marks the recording complete, and puts it in the place of any earlier one."""
        self._stop(keep=True)

    def discard(self) -> None:
        """Removes what has been written. Any earlier recording stays as it was."""
        self._stop(keep=False)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._crowd is not None:
            self._stop(keep=True if error is None else None)

    def _open(self) -> _native.Crowd:
        if self._crowd is None:
            raise ValueError("the recorder has been closed")
        return self._crowd

    def _stop(self, keep: bool | None) -> None:
        crowd = self._open()
        self._crowd = None
        crowd.stop_recorder(keep)


def export(
    recording: StrPath,
    out: StrPath,
    *,
    model: StrPath | Asset | None = None,
    start: float | None = None,
    end: float | None = None,
    ids: ArrayLike | None = None,
    characters: int | None = None,
    tolerance: float = 0.005,
) -> dict[str, Any]:
    """Writes a recording's folder as one animated .glb file, as ``afterswing export`` does.

    Each character is a copy of ``model``, or else a simple body. ``start`` and ``end`` are seconds
    on the recording's clock, ``characters`` keeps so many from the middle of the crowd, and leaving
    out keys moves no joint by more than ``tolerance`` metres. It returns what it wrote.
    """
    asset = model if model is None or isinstance(model, Asset) else load(model)
    chosen = [] if ids is None else as_ids(ids).tolist()
    if ids is not None and not chosen:
        raise ValueError("ids chooses no character")
    choice = to_json(
        {
            "start": start,
            "end": end,
            "ids": chosen,
            "characters": characters,
            "tolerance": tolerance,
        }
    )
    figure = None if asset is None else asset._native
    exported: dict[str, Any] = json.loads(_native.export(recording, out, figure, choice))
    warn_of(exported["warnings"])
    return exported
