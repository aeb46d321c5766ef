"""A batch engine for secondary character motion.

Units are metres and seconds, with Y up and +Z forward. A transform is eight float32:
``x y z scale qx qy qz qw``. A root is seven float64: ``x y z qx qy qz qw``.
"""

from . import _native
from ._asset import Asset, Clip, JointMap, bake, load
from ._crowd import Advance, Crowd, standard_config
from ._datasets import clean, compare
from ._evaluation import evaluate, evaluate_positions
from ._ground import Ground
from ._moves import MOVE
from ._native import StaleIdError
from ._readers import Feed, FeedFrame, Recording, open_feed, open_recording
from ._recorder import Recorder, export
from ._replication import MovementState, Owner, Proxy
from ._source import Source
from ._state import Answer, TagSource
from ._tables import ActionMark, Detail, Flags, Stage
from ._trajectories import AgentTraits, Trajectories, TrajectoryPlayer, open_trajectories
from ._types import EVENT, Schema

__version__ = _native.VERSION
__all__ = [
    "EVENT",
    "MOVE",
    "ActionMark",
    "Advance",
    "AgentTraits",
    "Answer",
    "Asset",
    "Clip",
    "Crowd",
    "Detail",
    "Feed",
    "FeedFrame",
    "Flags",
    "Ground",
    "JointMap",
    "MovementState",
    "Owner",
    "Proxy",
    "Recorder",
    "Recording",
    "Schema",
    "Source",
    "Stage",
    "StaleIdError",
    "TagSource",
    "Trajectories",
    "TrajectoryPlayer",
    "bake",
    "clean",
    "compare",
    "evaluate",
    "evaluate_positions",
    "export",
    "load",
    "open_feed",
    "open_recording",
    "open_trajectories",
    "set_threads",
    "standard_config",
]


def set_threads(threads: int | None) -> None:
    """Sets how many threads this process works on. ``None`` means one per core."""
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"{threads} threads are outside 1 to 1024")
    _native.set_threads(threads or 0)
