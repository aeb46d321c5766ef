"""What can be done with finished evaluations."""

import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._types import StrPath, path_list, unit_text, warn_of

#: More failures than this are only counted.
FAILURES_SHOWN = 10


def clean(
    evaluation: StrPath,
    out: StrPath,
    *,
    rate: float | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    source: StrPath | None = None,
) -> dict[str, Any]:
    """Writes the clips that an evaluation kept, and the clean ranges of those that it trimmed.

    It does what ``afterswing clean`` does, goes on where an earlier run stopped, and returns the
    counts. If a source is missing or has changed, it writes the rest and then raises ``OSError``.
    """
    cleaned: dict[str, Any] = json.loads(
        _native.clean(evaluation, out, rate, unit_text(unit), up, source)
    )
    warn_of(cleaned["warnings"])
    if failures := cleaned["failures"]:
        shown = "; ".join(failures[:FAILURES_SHOWN])
        raise OSError(f"the clips of {len(failures)} of the files are missing: {shown}")
    return cleaned


def compare(evaluations: StrPath | Iterable[StrPath]) -> dict[str, Any]:
    """The means of several evaluations' metrics, as ``afterswing compare --json`` gives them.

    Each of ``metrics`` has a ``name``, and in ``sets`` each evaluation's ``mean``, the ``low`` and
    ``high`` of its 95% interval, and its ``n``.
    """
    folders = path_list(evaluations)
    if not folders:
        raise ValueError("there are no evaluations to compare")
    comparison: dict[str, Any] = json.loads(_native.compare(folders))
    warn_of(comparison["warnings"])
    return comparison
