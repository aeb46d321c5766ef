"""Recordings and feeds, as read-only views. Each view keeps its mapping alive."""

import json
import mmap
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._tables import CHANNELS
from ._types import EVENT, Schema, StrPath, schema_of

SCHEMA_OFFSET = 4096
MANIFEST = "manifest.json"
#: How often opening starts again because a writer moved files or rewrote a schema meanwhile.
RETRIES = 32
#: Seconds to wait for a feed's writer to finish with its schema.
RETRY_SECONDS = 0.002


class _Channels(Mapping[str, NDArray[Any]]):
    _arrays: dict[str, NDArray[Any]]

    def __getitem__(self, channel: str) -> NDArray[Any]:
        if channel not in self._arrays:
            raise KeyError(f"there is no channel {channel!r}, only {list(self._arrays)}")
        return self._arrays[channel]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


class Recording(_Channels):
    """Maps ``pose``, ``root``, ``id`` and the other channels to ``[steps, rows, ...]`` arrays."""

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder).absolute()
        for retries_left in range(RETRIES, -1, -1):
            try:
                schema, (first_step, steps), complete = self._map_files()
                break
            except (OSError, ValueError):
                if not retries_left:
                    raise
        self.schema: Schema = schema_of(json.loads(schema))
        #: Frame f shows step ``first_step + f * schema.every_nth_step``.
        self.first_step: int = first_step
        #: How many whole frames it has.
        self.steps: int = steps
        #: Whether its writer finished.
        self.complete: bool = complete

    def events(self) -> NDArray[np.void]:
        """Reads its events, as records of ``EVENT``. It fails once the recording is replaced."""
        events = _native.read_recording(self._folder, True)[3].view(EVENT)
        if self._identify() != self._identity:
            raise OSError(f"{self._folder} has been replaced since it was opened")
        return events

    def _map_files(self) -> tuple[str, tuple[int, int], bool]:
        """Maps the arrays, and returns the schema, the first step and count, and ``complete``."""
        path = self._locate(MANIFEST)
        with open(path, "rb") as manifest:
            schema, (first_step, steps), complete, _ = _native.read_recording(self._folder, False)
            listed = json.load(manifest)["channels"]
            self._arrays = {
                name: np.load(self._locate(f"{name}.npy"), mmap_mode="r")[:steps]
                for name in CHANNELS
                if name in listed
            }
            self._identity = self._identify()
            # The manifest is the first file to change, so while it stays the others are its own.
            if not os.path.samestat(os.fstat(manifest.fileno()), path.stat()):
                raise OSError(f"{self._folder} keeps being replaced while it is opened")
        return schema, (first_step, steps), complete

    def _locate(self, name: str) -> Path:
        """Where one of its files is, even while they move in from the partial folder."""
        waiting = self._folder / "afterswing-partial" / name
        is_waiting = not os.path.lexists(self._folder / MANIFEST) and waiting.exists()
        return waiting if is_waiting else self._folder / name

    def _identify(self) -> int | None:
        """Tells the recording that is in the folder now from any other, by a file's inode."""
        # A mapped array keeps its inode from being given to a later file.
        name = next((f"{channel}.npy" for channel in self._arrays), "events.csv")
        try:
            return self._locate(name).stat().st_ino
        except FileNotFoundError:
            return None


class FeedFrame(_Channels):
    """Maps each channel, and ``events``, to where it lies in the feed.

    The writer never waits, and may come round to overwrite it. So read first, and then trust what
    was read only if :meth:`is_whole`.
    """

    def __init__(
        self,
        feed: _native.Feed,
        number: int,
        step: int,
        arrays: dict[str, NDArray[Any]],
        dropped: int,
    ) -> None:
        self._feed, self._arrays = feed, arrays
        #: Its number in the feed, counted from 0.
        self.number: int = number
        #: The step that it shows.
        self.step: int = step
        #: How many events did not fit.
        self.events_dropped: int = dropped

    def is_whole(self) -> bool:
        """Whether the writer has left it alone so far."""
        return self._feed.is_whole(self.number)

    def copy(self) -> dict[str, NDArray[Any]] | None:
        """Every array, or ``None`` if the writer overtook the copy."""
        arrays = {name: array.copy() for name, array in self.items()}
        return arrays if self.is_whole() else None


class Feed:
    """Takes frames from a feed, without ever holding its writer up."""

    def __init__(self, path: StrPath) -> None:
        # The writer rewrites the schema in place as it closes, and half of each is no schema.
        for retries_left in range(RETRIES, -1, -1):
            try:
                self._open(path)
                break
            except ValueError:
                if not retries_left:
                    raise
                time.sleep(RETRY_SECONDS)
        self.schema: Schema = schema_of(self._layout)

    def _open(self, path: StrPath) -> None:
        with open(path, "rb") as file:
            self._native = _native.Feed(path)
            if not os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                raise OSError(f"{os.fspath(path)} was replaced while it was being opened")
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = SCHEMA_OFFSET + int.from_bytes(self._map[12:16], "little")
        text = self._map[SCHEMA_OFFSET:end]
        self._layout = json.loads(text)
        if text != self._map[SCHEMA_OFFSET:end]:
            raise ValueError(f"{os.fspath(path)} keeps being rewritten while it is opened")

    @property
    def published(self) -> int:
        """How many frames there have been."""
        return self._native.published()

    @property
    def missed(self) -> int:
        """How many went by untaken, between the first and the last that were taken."""
        return self._native.missed()

    def writer(self) -> str:
        """``live``, ``finished``, ``dead``, or ``restarted`` if the path has a new feed."""
        return self._native.writer()

    def latest(self) -> FeedFrame | None:
        """The newest frame, if it has not been taken."""
        return self._view(self._native.take(True))

    def next(self) -> FeedFrame | None:
        """The oldest frame in the ring that has not been taken."""
        return self._view(self._native.take(False))

    def _view(self, taken: tuple[int, int] | None) -> FeedFrame | None:
        if taken is None:
            return None
        layout = self._layout
        slot = layout["slot_offset"] + taken[0] % layout["slots"] * layout["slot_bytes"]

        def view(name: str, dtype: Any = None) -> NDArray[Any]:
            channel = layout["channels"][name]
            # Unlike the array constructor, this pins the map so that it cannot be closed.
            count, offset = int(np.prod(channel["shape"])), slot + channel["offset"]
            return np.frombuffer(
                self._map, channel["dtype"] if dtype is None else dtype, count, offset
            ).reshape(channel["shape"])

        arrays = {name: view(name) for name in CHANNELS if name in layout["channels"]}
        arrays["events"] = view("events", EVENT)[: int(view("event_count")[0])]
        return FeedFrame(self._native, *taken, arrays, int(view("events_dropped")[0]))


def open_recording(folder: StrPath) -> Recording:
    """Maps what ``afterswing run --out`` wrote, up to its last whole step."""
    return Recording(folder)


def open_feed(path: StrPath) -> Feed:
    """Maps what ``afterswing run --feed`` or :meth:`Crowd.publish_to_feed` writes."""
    return Feed(path)
