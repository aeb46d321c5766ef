"""Reading animation files, and baking their clips."""

import dataclasses
import json
import pickle
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Source, as_paths
from ._carrying import CarriedFile, Recipe, Scratch
from ._types import Config, StrPath, find_clip, reading, stated, to_json, warn_of

#: ``auto``, ``always`` or ``never``, or the keys of ``[retarget]``.
Retarget: TypeAlias = str | Mapping[str, Any]
#: The history of a chain that is given by its ends, as on the command line.
CHAIN_FRAMES = 8


@dataclasses.dataclass(frozen=True)
class Clip:
    """One animation of an :class:`Asset`."""

    name: str
    fps: float
    frames: int
    duration: float
    _source: tuple["Asset", int] = dataclasses.field(repr=False, compare=False)

    def local(self) -> NDArray[np.float32]:
        """``[frames, joints, 8]``, each joint relative to its parent."""
        asset, index = self._source
        return asset._native.local(index).reshape(self.frames, -1, 8)

    def world(self) -> NDArray[np.float32]:
        """``[frames, joints, 8]`` in world space, with no secondary motion."""
        return bake(self._source[0], clip=self._source[1], config={})


class JointMap(NamedTuple):
    """How one file's clips were put on a skeleton."""

    #: For each joint of the skeleton, the clips' joint that drives it.
    sources: list[str | None]
    #: Whether the clips were retargeted. If not, they keep their own bone lengths.
    is_retargeted: bool
    #: Why they were retargeted, or that their proportions differ.
    note: str | None


class Asset:
    """A skeleton and its clips, in metres with Y up. :func:`load` makes one.

    It keeps the bytes of its files, and a pickle of it or of a clip holds them.
    """

    def __init__(self, native: _native.Asset, recipe: Recipe) -> None:
        self._take(native, recipe)

    def _take(self, native: _native.Asset, recipe: Recipe) -> None:
        about = json.loads(native.describe())
        self._native = native
        self._recipe = recipe
        self._default_clip: int = about["default_clip"]
        #: The joints' names, parents first.
        self.joints: list[str] = about["joints"]
        #: Each joint's parent, or -1.
        self.parents: NDArray[np.int32] = np.array(about["parents"], np.int32)
        #: The rest pose: ``[joints, 8]``, each relative to its parent.
        self.rest: NDArray[np.float32] = native.rest().reshape(-1, 8)
        self.clips: list[Clip] = [
            Clip(**clip, _source=(self, index)) for index, clip in enumerate(about["clips"])
        ]
        #: ``bvh``, ``gltf``, ``fbx``, ``positions`` or ``smpl``.
        self.format: str = about["format"]
        #: The metres in one of the file's units.
        self.unit: float = about["unit"]
        #: The file's up axis.
        self.up: str = about["up"]
        #: What was odd about the files.
        self.warnings: list[str] = about["warnings"]
        #: A map for each file but the skeleton's own.
        self.joint_maps: list[JointMap] = [JointMap(**it) for it in about["joint_maps"]]

    def append(self, other: "Asset", *, retarget: Retarget = "auto") -> JointMap:
        """Takes over a copy of another asset's clips, which may have been read in another way."""
        config = _retargeting_config(retarget)
        known = self.warnings
        native = self._native.joined(other._native, config)
        appended = (*self._recipe.appended, (other._recipe, config))
        self._take(native, dataclasses.replace(self._recipe, appended=appended))
        warn_of(self.warnings[len(known) :])
        return self.joint_maps[-1]

    def __getstate__(self) -> tuple[Recipe, NDArray[np.float32], list[str]]:
        self._recipe.check()
        return self._recipe, self._native.rest(), self.warnings

    def __setstate__(self, state: tuple[Recipe, NDArray[np.float32], list[str]]) -> None:
        recipe, rest, remarks = state
        # Saving a GLB reads its images, so the files stay for as long as the asset does.
        self._folder = Scratch()
        self._take(recipe.follow(self._folder.path), recipe)
        self.warnings = remarks
        if self.rest.size != rest.size or not np.allclose(self.rest.reshape(-1), rest, atol=1e-5):
            raise pickle.UnpicklingError("the asset's body model has changed since it was pickled")

    def guess_config(self) -> dict[str, Any]:
        """Every setting, with the file's springs or else guessed chains, and guessed regions."""
        config: dict[str, Any] = json.loads(self._native.guess())
        return config

    def __repr__(self) -> str:
        return f"<Asset of {len(self.joints)} joints, with {[clip.name for clip in self.clips]}>"


def load(
    path: Source,
    *,
    skeleton: StrPath | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    forward: str | None = None,
    fps: float | None = None,
    array: str | None = None,
    body_model: StrPath | None = None,
    retarget: Retarget = "auto",
) -> Asset:
    """Reads BVH, glTF, GLB, VRM, FBX, bare positions or SMPL's parameters.

    A dict of arrays, such as a pickle that you have loaded, reads like a ``.npz`` file.

    The clips of several files go on the skeleton of the first, or of the file ``skeleton``.
    ``retarget`` is ``auto``, ``always`` or ``never``, or the keys of ``[retarget]`` as a dict. The
    other arguments say what a file does not, as the command line's flags do.
    """
    read_as = to_json(reading(unit, up, forward, fps, array, body_model))
    config = _retargeting_config(retarget)
    with as_paths(path) as paths:
        native = _native.Asset(paths, skeleton, read_as, config)
        owner = None if skeleton is None else CarriedFile.read(skeleton)
        recipe = Recipe([CarriedFile.read(it) for it in paths], owner, read_as, config)
    asset = Asset(native, recipe)
    warn_of(asset.warnings)
    return asset


def _retargeting_config(retarget: Retarget) -> str:
    table = {"mode": retarget} if isinstance(retarget, str) else retarget
    return _native.resolve_config(*stated({"retarget": table}))


def retargeting_of(config: Config | None) -> Retarget:
    """A config's ``[retarget]``."""
    table: Retarget = json.loads(_native.resolve_config(*stated(config or {})))["retarget"]
    return table


def resolve(config: Config | None, default: str, chains: Iterable[tuple[str, str]] | None) -> str:
    """Every setting, as JSON."""
    resolved = default if config is None else _native.resolve_config(*stated(config))
    if chains is None:
        return resolved
    settings = json.loads(resolved)
    settings["follow_through"] = [
        {"anchor_bone": anchor, "falloff_bone": tip, "num_frames": CHAIN_FRAMES}
        for anchor, tip in chains
    ]
    if config is None:
        # A default's springs are replaced too, and its rules are for what has just gone.
        settings.update(spring=[], collider=[], response=[])
    return to_json(settings)


def bake(
    source: StrPath | Asset,
    *,
    clip: str | int | None = None,
    config: Config | None = None,
    chains: Iterable[tuple[str, str]] | None = None,
    rate: float | None = None,
    loop: bool = False,
    out: StrPath | None = None,
) -> NDArray[np.float32]:
    """One clip with its secondary motion: ``[frames, joints, 8]`` in world space.

    ``clip`` defaults to the first that moves.
    Without ``config``, chains are a VRM file's own springs, or are guessed from the joints' names;
    with it, nothing is guessed.
    ``chains`` replaces them by ``(anchor, tip)`` pairs.
    ``rate`` defaults to the clip's own, and ``loop`` warms up so that a
    loop still loops. ``out`` also writes a .npy, .bvh or .glb file.
    """
    asset = source if isinstance(source, Asset) else load(source)
    names = [it.name for it in asset.clips] or ["rest"]
    index = asset._default_clip if clip is None else find_clip(clip, names)
    settings = resolve(config, asset._native.guess(), chains)
    frames, remarks = asset._native.bake(index, settings, (rate, loop), out)
    warn_of(remarks)
    return frames.reshape(-1, len(asset.joints), 8)
