"""Evaluating files and arrays, here or on a Dask cluster."""

import contextlib
import functools
import itertools
import json
import os
import tempfile
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._types import Config, StrPath, path_list, reading, stated, to_json, warn_of

HUMANML3D_FEATURES = 263
#: Ctrl-C is noticed after about this many numbers.
NUMBERS_AT_ONCE = 4_000_000
#: Batches that wait for each of a cluster's threads, so that none goes idle.
BATCHES_AHEAD = 3


@functools.lru_cache(maxsize=8)
def _evaluator(options: str) -> _native.Evaluator:
    return _native.Evaluator(options)


def _options(config: Config | None, read_as: dict[str, object], arrays: bool) -> str:
    text = _native.Evaluator.config_text(*stated(config or {}))
    return to_json({"config": text, "reading": read_as, "arrays": arrays})


def _evaluate_batch(options: str, batch: str, version: str) -> str:
    if version != _native.VERSION:
        raise RuntimeError(f"a worker has afterswing {_native.VERSION}, and the client {version}")
    return _native.Evaluator(options).evaluate_files(batch)


def _on_cluster(client: Any, options: str, batches: Iterator[str]) -> Generator[str, None, None]:
    """Each batch's result, once. Dask itself redoes what a lost worker had."""
    from distributed import as_completed

    running = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]
    waiting: set[Any] = set()

    def top_up() -> None:
        # Workers come and go, and under a job queue there may be none yet.
        room = BATCHES_AHEAD * max(sum(client.nthreads().values()), 1) - len(waiting)
        for batch in itertools.islice(batches, max(room, 0)):
            future = client.submit(_evaluate_batch, options, batch, _native.VERSION, pure=False)
            waiting.add(future)
            running.add(future)  # type: ignore[no-untyped-call]

    try:
        top_up()
        for future in running:
            yield future.result()
            waiting.remove(future)
            top_up()
    finally:
        for future in waiting:
            future.cancel()


def evaluate(
    paths: StrPath | Iterable[StrPath],
    *,
    out: StrPath | None = None,
    config: Config | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    forward: str | None = None,
    fps: float | None = None,
    arrays: bool = False,
    resume: bool = False,
    client: Any = None,
) -> list[dict[str, Any]]:
    """A row for each clip in some files or folders, as ``pandas.DataFrame`` takes them.

    They are the rows of ``afterswing eval``, and with ``out`` all of its tables and its report are
    written too. A bad file is a row with its error. ``config`` goes over the ``mocap`` preset.

    With a Dask ``client``, batches of files go to its workers, which must see them at the same
    paths. Only this process writes.
    """
    if out is None and (arrays or resume):
        raise ValueError("arrays and resume need out")
    options = _options(config, reading(unit, up, forward, fps), arrays)
    evaluator = _native.Evaluator(options)
    warn_of(evaluator.warnings())
    dataset = _native.Dataset([os.path.abspath(path) for path in path_list(paths)])
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        results = stack.enter_context(contextlib.closing(_native.Results(folder, evaluator)))
        spans = itertools.pairwise([0, *dataset.batch_ends(client is None)])
        batches = (results.batch(dataset, span, evaluator if resume else None) for span in spans)
        if client is None:
            found: Iterator[str] = map(evaluator.evaluate_files, batches)
        else:
            found = stack.enter_context(contextlib.closing(_on_cluster(client, options, batches)))
        for batch in found:
            results.add(batch)
        results.finish(dataset)
        with open(folder / "clips.jsonl", "rb") as rows:
            return [json.loads(row) for row in rows]


def evaluate_positions(
    positions: ArrayLike,
    fps: float,
    *,
    lengths: Iterable[int] | None = None,
    config: Config | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    forward: str | None = None,
    events: bool = False,
) -> Any:
    """The row of one clip in memory, or a list of rows for a batch.

    A clip is ``[frames, joints, 3]`` or HumanML3D's ``[frames, 263]``. A batch has one more axis in
    front, and ``lengths`` gives the frames of each before any padding. With ``events``, each row
    also has the list of its events.
    """
    array = np.asarray(positions)
    axes = {3: 3, HUMANML3D_FEATURES: 2}.get(array.shape[-1] if array.ndim else 0, -2)
    if array.ndim not in (axes, axes + 1) or array.dtype.kind not in "fiu":
        expected = "numbers of shape [frames, joints, 3] or [frames, 263], or a batch of those"
        raise ValueError(f"expected {expected}, not {array.dtype} of shape {array.shape}")
    batch = array if array.ndim > axes else array[None]
    counts = (
        np.full(len(batch), batch.shape[1]) if lengths is None else np.fromiter(lengths, np.int64)
    )
    if lengths is not None and (
        len(counts) != len(batch) or np.any((counts < 1) | (counts > batch.shape[1]))
    ):
        raise ValueError(f"lengths must be {len(batch)} numbers from 1 to {batch.shape[1]}")

    evaluator = _evaluator(_options(config, reading(unit, up, forward, fps), False))
    rows: list[Any] = [None] * len(batch)
    for count in np.unique(counts):
        alike = np.flatnonzero(counts == count)
        at_once = max(NUMBERS_AT_ONCE // max(batch[0, :count].size, 1), 1)
        for some in np.split(alike, range(at_once, len(alike), at_once)):
            found = evaluator.evaluate_positions(
                np.require(batch[some, :count], np.float64, ("C", "A"))
            )
            for index, (row, raised) in zip(some, json.loads(found), strict=True):
                rows[index] = {**row, "clip": str(index), **({"events": raised} if events else {})}
    return rows if array.ndim > axes else rows[0]
