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


def _without_unstated(settings: object) -> object:
    """Settings less the keys that are ``None``, which TOML can say only by leaving them out."""
    if isinstance(settings, Mapping):
        return {key: _without_unstated(it) for key, it in settings.items() if it is not None}
    if isinstance(settings, list | tuple):
        return [_without_unstated(it) for it in settings]
    return settings


def stated(config: Config) -> tuple[str, StrPath | None]:
    """Settings as JSON, or the file that has them."""
    if isinstance(config, Mapping):
        return to_json(_without_unstated(config)), None
    return "{}", config


def reading(
    unit: str | float | None,
    up: str | None,
    forward: str | None,
    fps: float | None,
    array: str | None = None,
    body_model: StrPath | None = None,
) -> dict[str, object]:
    return {
        "unit": unit_text(unit),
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


def unit_text(unit: str | float | None) -> str | None:
    return None if unit is None else str(unit)


def warn_of(remarks: Iterable[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)


def member_of(table: type[enum.IntEnum], what: str, choice: object) -> int:
    """The number of a table's entry, from that or from its name in lower case."""
    names = [member.name.lower() for member in table]
    if isinstance(choice, str) and choice in names:
        return names.index(choice)
    if isinstance(choice, int | np.integer) and 0 <= choice < len(names):
        return int(choice)
    words = f"{', '.join(names[:-1])} or {names[-1]}"
    raise ValueError(f"{what} must be 0 to {len(names) - 1}, or {words}, not {choice!r}")
