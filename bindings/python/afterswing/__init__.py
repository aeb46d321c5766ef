"""A batch engine for secondary character motion.

Units are metres and seconds, with Y up and +Z forward. A transform is eight float32:
``x y z scale qx qy qz qw``. A root is seven float64: ``x y z qx qy qz qw``.
"""

from . import _native
from ._asset import Asset, Clip, bake, load
from ._crowd import Advance, Crowd, standard_config
from ._evaluation import evaluate, evaluate_positions
from ._native import StaleIdError
from ._readers import Feed, FeedFrame, Recording, open_feed, open_recording
from ._types import EVENT, Flags, Schema, Stage

__version__ = _native.VERSION
__all__ = [
    "EVENT",
    "Advance",
    "Asset",
    "Clip",
    "Crowd",
    "Feed",
    "FeedFrame",
    "Flags",
    "Recording",
    "Schema",
    "Stage",
    "StaleIdError",
    "bake",
    "evaluate",
    "evaluate_positions",
    "load",
    "open_feed",
    "open_recording",
    "set_threads",
    "standard_config",
]


def set_threads(threads: int | None) -> None:
    """Sets how many threads this process works on. ``None`` means one per core."""
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"{threads} threads are outside 1 to 1024")
    _native.set_threads(threads or 0)
