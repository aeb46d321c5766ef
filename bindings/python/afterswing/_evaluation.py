"""Evaluating files and arrays, here or on a Dask cluster."""

import bisect
import contextlib
import functools
import itertools
import json
import os
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Source, as_paths
from ._types import Config, StrPath, reading, stated, to_json, warn_of

#: The columns of HumanML3D, KIT-ML and Motion-X.
FEATURES = (263, 251, 322)
#: Ctrl-C is noticed after about this many numbers.
NUMBERS_AT_ONCE = 4_000_000
#: Batches that wait for each of a cluster's threads, so that none goes idle.
BATCHES_AHEAD = 3
#: Seconds between looks at a cluster's workers, while no batch finishes.
POLL_SECONDS = 1.0
#: Seconds after which fetching a finished batch is put off, to look at the workers again.
FETCH_SECONDS = 60.0


@functools.lru_cache(maxsize=8)
def _evaluator(options: str) -> _native.Evaluator:
    return _native.Evaluator(options)


def _options(config: Config | None, read_as: dict[str, object], arrays: bool) -> str:
    text = _native.Evaluator.config_text(*stated(config or {}))
    return to_json({"config": text, "reading": read_as, "arrays": arrays})


def _evaluate_batch(options: str, batch: str, version: str) -> tuple[str, int]:
    """A batch's results, and how many threads this worker had for it."""
    if version != _native.VERSION:
        raise RuntimeError(f"a worker has afterswing {_native.VERSION}, and the client {version}")
    return _native.Evaluator(options).evaluate_files(batch), _native.Evaluator.threads()


class _Spans:
    """Cuts a dataset into runs of files, each sized for the threads that will take it."""

    def __init__(self, dataset: _native.Dataset) -> None:
        self._ends = functools.cache(dataset.batch_ends)
        self._start = 0

    def take(self, threads: int, shares: int) -> tuple[int, int] | None:
        """The next run. Toward the end they shrink, so that the rest still makes ``shares``."""
        smallest = self._ends(1)
        done = bisect.bisect_right(smallest, self._start)
        if done == len(smallest):
            return None
        ends = self._ends(max(min(threads, (len(smallest) - done) // shares), 1))
        span = self._start, ends[bisect.bisect_left(ends, smallest[done])]
        self._start = span[1]
        return span


def _on_cluster(
    client: Any,
    options: str,
    spans: _Spans,
    batch_of: Callable[[tuple[int, int]], str],
    worker_timeout: float | None,
) -> Generator[str, None, None]:
    """Each batch's result, once. Dask itself redoes what a lost worker had."""
    # Before Python 3.11, Dask's error is not the built-in one.
    from distributed import TimeoutError as NotYet
    from distributed import wait

    waiting: set[Any] = set()
    threads = 1
    last_worker_seen: float | None = None
    try:
        while True:
            # Workers come and go, and under a job queue there may be none yet.
            slots = list(client.nthreads().values())
            room = BATCHES_AHEAD * max(sum(slots), 1)
            # Batches that run side by side in one worker share its threads.
            share = threads // max(slots, default=1)
            while len(waiting) < room and (span := spans.take(share, room)):
                batch = batch_of(span)
                waiting.add(
                    client.submit(_evaluate_batch, options, batch, _native.VERSION, pure=False)
                )
            if not waiting:
                return
            if slots:
                last_worker_seen = time.monotonic()
            elif last_worker_seen is not None and worker_timeout is not None:
                _check_patience(time.monotonic() - last_worker_seen, worker_timeout)
            with contextlib.suppress(NotYet):
                wait(list(waiting), POLL_SECONDS, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
            for future in [future for future in waiting if future.done()]:
                try:
                    # A finished batch is lost again if its worker goes before it is fetched.
                    found, threads = future.result(timeout=FETCH_SECONDS)
                except NotYet:
                    continue
                waiting.remove(future)
                yield found
    finally:
        for future in waiting:
            future.cancel()


def _check_patience(waited: float, worker_timeout: float) -> None:
    if waited > worker_timeout:
        raise TimeoutError(
            f"the cluster has had no worker for {waited:.0f} s; what was finished is kept in out, "
            "and resume=True goes on from there"
        )


def _with_lists(row: dict[str, Any]) -> dict[str, Any]:
    """A row, with its reasons and the first and last frame of each clean range also as lists."""
    ranges = [[int(frame) for frame in span.split("-")] for span in row["clean_ranges"].split()]
    return {**row, "reasons_list": row["reasons"].split(), "clean_ranges_list": ranges}


def evaluate(
    paths: Source,
    *,
    out: StrPath | None = None,
    config: Config | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    forward: str | None = None,
    fps: float | None = None,
    array: str | None = None,
    body_model: StrPath | None = None,
    arrays: bool = False,
    resume: bool = False,
    lists: bool = False,
    client: Any = None,
    worker_timeout: float | None = 3600.0,
) -> list[dict[str, Any]]:
    """A row for each clip in some files or folders, as ``pandas.DataFrame`` takes them.

    They are the rows of ``afterswing eval``, and with ``out`` all of its tables and its report are
    written too. With ``lists``, each row also has ``reasons_list`` and ``clean_ranges_list``.
    A bad file is a row with its error. ``config`` goes over the ``mocap`` preset.
    Each doubt about the results, such as a guessed unit, is a warning. A dict of arrays, such as a
    pickle that you have loaded, reads like a ``.npz`` file.

    With a Dask ``client``, batches of files go to its workers, which must see them at the same
    paths. Only this process writes. Once all workers are gone, it waits ``worker_timeout`` seconds
    for another, or for ever if that is ``None``, and then raises ``TimeoutError``.
    """
    if out is None and (arrays or resume):
        raise ValueError("arrays and resume need out")
    if worker_timeout is not None and not worker_timeout >= 0:
        raise ValueError(f"worker_timeout must be at least 0 or None, not {worker_timeout}")
    if client is not None and isinstance(paths, Mapping):
        raise ValueError("a cluster's workers need files; save the dict with numpy.savez")
    options = _options(config, reading(unit, up, forward, fps, array, body_model), arrays)
    evaluator = _native.Evaluator(options)
    warn_of(evaluator.warnings())
    with contextlib.ExitStack() as stack:
        files = stack.enter_context(as_paths(paths))
        dataset = _native.Dataset([os.path.abspath(path) for path in files])
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        results = stack.enter_context(contextlib.closing(_native.Results(folder, evaluator)))

        def batch_of(span: tuple[int, int]) -> str:
            return results.batch(dataset, span, evaluator if resume else None)

        if client is None:
            spans = itertools.pairwise([0, *dataset.batch_ends(evaluator.threads())])
            found: Iterator[str] = map(evaluator.evaluate_files, map(batch_of, spans))
        else:
            remote = _on_cluster(client, options, _Spans(dataset), batch_of, worker_timeout)
            found = stack.enter_context(contextlib.closing(remote))
        for batch in found:
            results.add(batch)
        warn_of(results.finish(dataset))
        with open(folder / "clips.jsonl", "rb") as rows:
            return [_with_lists(row) if lists else row for row in map(json.loads, rows)]


def _frames_first(array: NDArray[Any]) -> NDArray[Any]:
    """``array`` with its frames before its joints or features, and each joint's three together."""
    if array.ndim == 4 and array.shape[3] != 3 and array.shape[2] == 3:
        return np.moveaxis(array, 3, 1)
    if array.ndim == 4 and array.shape[1] in FEATURES and array.shape[2] == 1:
        return np.moveaxis(array[:, :, 0], 2, 1)
    if array.ndim == 2 and array.shape[1] > 3 and array.shape[1] % 3 == 0:
        return array.reshape(len(array), array.shape[1] // 3, 3)
    return array


def _is_clip(array: NDArray[Any]) -> bool:
    axes = {3: 3, **dict.fromkeys(FEATURES, 2)}.get(array.shape[-1] if array.ndim else 0)
    return array.ndim == axes and array.dtype.kind in "fiu"


def _clips_of(positions: Any) -> tuple[list[NDArray[Any]], bool]:
    """Each clip with its frames first, and whether they came as a batch."""
    expected = "expected numbers of shape [frames, joints, 3] or [frames, 263], or a batch of those"
    if isinstance(positions, list | tuple) and positions:
        listed = [_frames_first(np.asarray(it)) for it in positions]
        if all(map(_is_clip, listed)):
            return listed, True
        if len({it.shape for it in listed}) > 1:
            index, odd = next((at, it) for at, it in enumerate(listed) if not _is_clip(it))
            raise ValueError(f"{expected}; clip {index} is {odd.dtype} of shape {odd.shape}")
    array = _frames_first(np.asarray(positions))
    if _is_clip(array):
        return [array], False
    if array.ndim and _is_clip(np.broadcast_to(np.zeros((), array.dtype), array.shape[1:])):
        return list(array), True
    raise ValueError(f"{expected}, not {array.dtype} of shape {array.shape}")


def evaluate_positions(
    positions: ArrayLike | Sequence[ArrayLike],
    fps: float,
    *,
    lengths: Iterable[int] | None = None,
    config: Config | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    forward: str | None = None,
    events: bool = False,
    lists: bool = False,
) -> Any:
    """The row of one clip in memory, or a list of rows for a batch.

    A clip is ``[frames, joints, 3]``, ``[frames, joints * 3]``, or the 263, 251 or 322 columns of
    HumanML3D, KIT-ML or Motion-X. A batch is ``[clips, frames, joints, 3]``, ``[clips, joints, 3,
    frames]``, ``[clips, frames, columns]``, or a list of clips of any lengths. ``lengths`` gives
    the frames of each clip before any padding. With ``events``, each row also has its events,
    and with ``lists`` its ``reasons_list`` and ``clean_ranges_list``.
    """
    clips, is_batch = _clips_of(positions)
    if lengths is not None:
        counts = np.fromiter(lengths, np.int64)
        padded = [len(clip) for clip in clips]
        if len(counts) != len(clips) or np.any((counts < 1) | (counts > padded)):
            longest = max(padded, default=0)
            raise ValueError(f"lengths must be {len(clips)} numbers from 1 to {longest}")
        clips = [clip[:count] for clip, count in zip(clips, counts, strict=True)]

    by_shape: dict[tuple[int, ...], list[int]] = {}
    for index, clip in enumerate(clips):
        by_shape.setdefault(clip.shape, []).append(index)
    evaluator = _evaluator(_options(config, reading(unit, up, forward, fps), False))
    rows: list[Any] = [None] * len(clips)
    for alike in by_shape.values():
        at_once = max(NUMBERS_AT_ONCE // max(clips[alike[0]].size, 1), 1)
        for start in range(0, len(alike), at_once):
            some = alike[start : start + at_once]
            batch = np.array([clips[index] for index in some], np.float64, order="C")
            found = json.loads(evaluator.evaluate_positions(batch))
            for index, (row, raised) in zip(some, found, strict=True):
                extra = {"events": raised} if events else {}
                rows[index] = {**(_with_lists(row) if lists else row), "clip": str(index), **extra}
    return rows if is_batch else rows[0]
