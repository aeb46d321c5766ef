"""A crowd simulator's table of moving points, and playing it on a crowd."""

import contextlib
import csv
import json
import os
import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _native
from ._crowd import Crowd
from ._types import StrPath, unit_text, warn_of


class AgentTraits(NamedTuple):
    """What a table says about one agent, beside where it goes."""

    scale: float | None
    #: The agent's standing height, in metres.
    stature: float | None
    #: The text in the column ``type``.
    kind: str | None


class Trajectories:
    """Agents' positions over time, checked and sorted. :func:`open_trajectories` makes one."""

    def __init__(self, native: _native.Trajectories) -> None:
        about = json.loads(native.describe())
        self._native = native
        #: Each agent's name in the table, with the id that frames and events give it.
        self.agents: dict[str, int] = dict(about["agents"])
        #: The table's earliest time, in seconds on its own clock. It is the crowd's time 0.
        self.start_time: float = about["start_time"]
        #: The seconds from the table's earliest time to its latest.
        self.duration: float = about["duration"]
        #: How the table was read.
        self.notes: list[str] = about["notes"]
        #: What was corrected, left out or found doubtful in it.
        self.warnings: list[str] = about["warnings"]

    def traits(self, id: int) -> AgentTraits:
        """The size and type that the table gives the agent with this id."""
        return AgentTraits(*self._native.traits(id))

    def steps(self, rate: float = 60) -> int:
        """The number of steps, at ``rate`` a second, that reach the table's latest time."""
        return self._native.steps(_checked_rate(rate))

    def most_at_once(self, rate: float = 60) -> int:
        """The most agents in one step, which is the capacity that a crowd needs."""
        return self._native.most_at_once(_checked_rate(rate))


def _checked_rate(rate: float) -> float:
    if not 0 < rate <= 1e6:
        raise ValueError(f"a rate of {rate} is outside 0 to 1000000")
    return rate


@contextlib.contextmanager
def _as_file(table: Any) -> Iterator[StrPath]:
    """The table's path. Columns in memory are a temporary CSV file, and so read like one."""
    if isinstance(table, str | os.PathLike):
        yield table
        return
    if not hasattr(table, "keys"):
        raise TypeError(f"a table must be a path, a dict of columns or a DataFrame, not {table!r}")
    names = list(table.keys())
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "table.csv")
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(names)
            writer.writerows(zip(*(table[name] for name in names), strict=True))
        yield path


def open_trajectories(
    table: Any,
    *,
    fps: float | None = None,
    unit: str | float | None = None,
    columns: str | None = None,
) -> Trajectories:
    """Reads what ``afterswing run --trajectories`` does, or a DataFrame or a dict of columns.

    ``fps`` is for a table that counts frames, and ``columns`` names their roles, as in
    ``"id=walker,x=3,y=4"``.
    """
    with _as_file(table) as path:
        read = Trajectories(_native.Trajectories(path, fps, unit_text(unit), columns))
    warn_of(read.warnings)
    return read


class TrajectoryPlayer:
    """Makes a crowd follow a table's agents as they come and go. A table plays once.

    ``seed`` decides which of several fitting clips each agent gets, and where it starts.
    """

    def __init__(self, table: Trajectories, crowd: Crowd, *, seed: int = 0) -> None:
        # A player that is refused would take the table with it, so the causes are looked for first.
        remarks = crowd.gait_warnings()
        needed = table.most_at_once(crowd.schema.fixed_rate_hz)
        room = crowd.capacity - len(crowd)
        if needed > room:
            raise ValueError(
                f"the table has {needed} agents at once, and the crowd room for {room}"
            )
        self.table: Trajectories = table
        #: What the table asks for and the crowd cannot give.
        self.warnings: list[str] = remarks + table._native.start(crowd._native, seed)
        self._crowd = crowd
        warn_of(self.warnings)

    def step(self, steps: int | None = 1) -> int:
        """Runs so many steps, or all for ``None``. It returns how many ran: 0 after the table."""
        if steps is not None and steps < 0:
            raise ValueError(f"cannot run {steps} steps")
        most = 2**64 - 1 if steps is None else steps
        events, done = self.table._native.play(self._crowd._native, most)
        self._crowd._keep_events(*events)
        return done

    def characters(self) -> dict[int, int]:
        """The id of each agent that is present, with its character's."""
        return dict(self.table._native.characters())
