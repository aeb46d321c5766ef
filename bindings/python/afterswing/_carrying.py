"""The files that an asset was read from, kept so that it can be pickled.

A clip may hold its file's own curves and meshes, so the files are its only complete form.
"""

import contextlib
import dataclasses
import json
import os
import pickle
import shutil
import tempfile
import urllib.parse
import weakref
from pathlib import Path, PurePosixPath

from . import _native
from ._types import StrPath


def _uris(content: bytes) -> list[tuple[str, str]]:
    """The kind and URI of each buffer and image of a glTF or GLB file. Another file has none."""
    if content.startswith(b"glTF"):
        content = content[20 : 20 + int.from_bytes(content[12:16], "little")]
    elif b"{" not in content[:64]:
        return []
    try:
        document = json.loads(content)
        return [
            (kind, entry["uri"])
            for kind in ("buffers", "images")
            for entry in document.get(kind, [])
            if isinstance(entry.get("uri"), str)
        ]
    except (ValueError, TypeError, AttributeError):
        return []


@dataclasses.dataclass(frozen=True)
class CarriedFile:
    """A file, with those in its folder or below that it names."""

    name: str
    #: By each file's path from the folder. It is empty for a pipe, which cannot be read again.
    contents: dict[str, bytes]

    @staticmethod
    def read(path: StrPath) -> "CarriedFile":
        file = Path(path)
        if not file.is_file():
            return CarriedFile(file.name, {})
        contents = {file.name: file.read_bytes()}
        folder = file.parent.resolve()
        for kind, uri in _uris(contents[file.name]):
            if ":" in uri:
                continue
            name = PurePosixPath(urllib.parse.unquote(uri).replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts:
                continue
            # The asset has been read, so what fails here is an image, which only saving misses.
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                named = (folder / name).resolve()
                # The engine has checked where a buffer's link leads, and not yet an image's.
                if named.is_file() and (kind == "buffers" or named.is_relative_to(folder)):
                    contents[str(name)] = named.read_bytes()
        return CarriedFile(file.name, contents)

    def check(self) -> None:
        if not self.contents:
            raise pickle.PicklingError(f"{self.name} was not a file, and cannot be read again")

    def write(self, folder: Path) -> Path:
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder / self.name


@dataclasses.dataclass(frozen=True)
class Recipe:
    """All that it takes to read an asset again."""

    files: list[CarriedFile]
    skeleton: CarriedFile | None
    #: How the files are read, and a config that says how they are retargeted, as JSON.
    reading: str
    config: str
    #: The assets that were appended, each with its config.
    appended: tuple[tuple["Recipe", str], ...] = ()

    def check(self) -> None:
        for file in [*self.files, *([self.skeleton] if self.skeleton else [])]:
            file.check()
        for other, _ in self.appended:
            other.check()

    def follow(self, folder: Path) -> _native.Asset:
        paths: list[StrPath] = [it.write(folder / str(at)) for at, it in enumerate(self.files)]
        skeleton = self.skeleton.write(folder / "skeleton") if self.skeleton else None
        native = _native.Asset(paths, skeleton, self.reading, self.config)
        for at, (other, config) in enumerate(self.appended):
            native = native.joined(other.follow(folder / f"appended-{at}"), config)
        return native


class Scratch:
    """A temporary folder that goes with this object, in the process that made it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="afterswing-"))
        weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)
