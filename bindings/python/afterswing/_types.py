"""What the modules share: names of types, and turning arguments into what the engine takes."""

import dataclasses
import difflib
import enum
import json
import operator
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

StrPath: TypeAlias = str | os.PathLike[str]
#: A TOML file, or its tables as nested mappings.
Config: TypeAlias = StrPath | Mapping[str, Any]

#: An event's record. ``kind`` and ``region`` index the schema's lists, and region -1 is none.
EVENT = np.dtype(
    [
        ("step", "<u8"),
        ("id", "<u8"),
        ("kind", "<u4"),
        ("region", "<i4"),
        ("magnitude", "<f4"),
        ("direction", "<f4", 3),
    ]
)


class Flags(enum.IntFlag):
    """What happened to a character in a step."""

    ALIVE = 1
    TELEPORTED = 2
    POSE_CUT = 4
    HISTORY_RESET = 8
    DERIVATIVES_SUPPRESSED = 16
    ASLEEP = 32
    NON_FINITE = 64


class Stage(enum.IntEnum):
    """Where a region is in an action."""

    STARTING_POSE = 0
    ANTICIPATION = 1
    ACTION = 2
    OVERSHOOT = 3
    RECOIL = 4
    SETTLE = 5


@dataclasses.dataclass(frozen=True)
class Schema:
    """The names behind the indices of a frame's arrays."""

    joints: list[str]
    parents: list[int]
    regions: list[str]
    properties: list[str]
    event_kinds: list[str]
    fixed_rate_hz: float
    every_nth_step: int
    #: The rows of a frame.
    characters: int
    #: The chains and springs, if ``output.channels`` has ``response``.
    modules: list[str] = dataclasses.field(default_factory=list)


def schema_of(fields: Mapping[str, Any]) -> Schema:
    stated: dict[str, Any] = {"modules": [], **fields}
    return Schema(**{field.name: stated[field.name] for field in dataclasses.fields(Schema)})


def to_json(value: object) -> str:
    def plain(item: object) -> object:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        if isinstance(item, Mapping):
            return dict(item)
        raise TypeError(f"a setting cannot be {item!r}")

    return json.dumps(value, default=plain, allow_nan=False)


def stated(config: Config) -> tuple[str, StrPath | None]:
    """Settings as JSON, or the file that has them."""
    return (to_json(config), None) if isinstance(config, Mapping) else ("{}", config)


def reading(
    unit: str | float | None,
    up: str | None,
    forward: str | None,
    fps: float | None,
    array: str | None = None,
    body_model: StrPath | None = None,
) -> dict[str, object]:
    return {
        "unit": None if unit is None else str(unit),
        "up": up,
        "forward": forward,
        "fps": fps,
        "array": array,
        "body_model": None if body_model is None else os.path.abspath(body_model),
    }


def path_list(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def find_clip(clip: str | SupportsIndex, names: Sequence[str]) -> int:
    if isinstance(clip, str):
        if clip not in names:
            closest = difflib.get_close_matches(clip, names, cutoff=0)
            raise ValueError(f"unknown clip {clip!r}; closest: {closest}")
        return names.index(clip)
    if not 0 <= operator.index(clip) < len(names):
        raise ValueError(f"there is no clip {clip} among {len(names)}, counted from 0")
    return operator.index(clip)


def warn_of(remarks: Iterable[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
