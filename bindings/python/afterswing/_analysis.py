"""A crowd's signals, responses, marks and phases."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import Handle, as_ids, as_records, rows_of
from ._core import CrowdCore
from ._tables import ActionMark
from ._types import member_of

PHASE = np.dtype(
    [
        ("stage", "u1"),
        ("progress", "f4"),
        ("strength", "f4"),
        ("action_axis", "f4", 3),
        ("cycle", "u4"),
        ("dominant", "?"),
        ("authored", "?"),
        ("action_energy", "f4"),
        ("preparation_energy", "f4"),
        ("trend", "f4"),
    ]
)


class AnalysisCalls(CrowdCore):
    def send_signals(
        self,
        ids: ArrayLike,
        signal: Handle,
        magnitudes: ArrayLike = 1,
        directions: ArrayLike = (0, 0, 0),
    ) -> None:
        """Sends one of ``signals.custom_signal_names`` for the next step, at 0 to 1."""
        who = as_ids(ids)
        rows = rows_of(len(who), magnitudes=(magnitudes, 1), directions=(directions, 3))
        self._native.set("send_signals", who, self._handle("signals", signal), rows)

    def hold_signals(self, ids: ArrayLike, signal: Handle, magnitudes: ArrayLike) -> None:
        """Holds a custom signal at each magnitude, until it is held at 0."""
        self._set("hold_signals", ids, magnitudes, handle=self._handle("signals", signal))

    def set_ground_distances(self, ids: ArrayLike, metres: ArrayLike | None) -> None:
        """Says how far characters are above the ground. ``None`` goes back to their feet."""
        self._set_or_clear("ground_distances", ids, metres)

    def report_collisions(self, ids: ArrayLike) -> None:
        """Says that characters ran into something, which briefly silences locomotion signals."""
        self._tell("collisions", ids)

    def mark_actions(self, ids: ArrayLike, mark: ActionMark | str) -> None:
        """Marks a boundary, such as ``"start"`` or ``"end"``, for the next step's analysis."""
        self._tell("marks", ids, member_of(ActionMark, "a mark", mark))

    def set_authored_stages(
        self, ids: ArrayLike, region: Handle, values: ArrayLike | None, strengths: ArrayLike = 1
    ) -> None:
        """Times a region by a stage's number plus its progress. ``None`` hands the region back."""
        who = as_ids(ids)
        rows = None
        if values is not None:
            rows = rows_of(len(who), values=(values, 1), strengths=(strengths, 1))
        self._native.set("authored_stages", who, self._handle("regions", region), rows)

    def phases(self, ids: ArrayLike, region: Handle) -> NDArray[np.void]:
        """Where a region of each character is in its cycle, after the latest step.

        The records have ``stage``, ``progress``, ``strength``, ``action_axis``, ``cycle``,
        ``dominant``, ``authored``, ``action_energy``, ``preparation_energy`` and ``trend``.
        """
        return as_records(self._get("phases", ids, self._handle("regions", region)), PHASE)

    def set_responses(self, ids: ArrayLike, module: Handle, weights: ArrayLike) -> None:
        """Holds a chain's or a spring's response weight, 0 to 1, until it is set again."""
        self._set("responses", ids, weights, handle=self._handle("modules", module))

    def responses(self, ids: ArrayLike, module: Handle) -> NDArray[np.float32]:
        """A module's response weights: the largest of its rules' and of :meth:`set_responses`'."""
        return self._get("responses", ids, self._handle("modules", module)).astype(np.float32)

    def set_modules_enabled(self, ids: ArrayLike, module: Handle, enabled: ArrayLike) -> None:
        """Switches a chain or a spring off or on. One that comes on again starts from rest."""
        self._set("modules_enabled", ids, enabled, handle=self._handle("modules", module))

    def modules_enabled(self, ids: ArrayLike, module: Handle) -> NDArray[np.bool_]:
        """Whether a chain or a spring is on for each character."""
        return self._get("modules_enabled", ids, self._handle("modules", module)).astype(bool)
