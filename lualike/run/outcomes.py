"""What f gave for some rows."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..model.kernels.draws import Array
from ..model.kernels.layout import Index

Measures = dict[str, Any]  # numbers, texts, booleans and 1-D arrays
Point = Any  # as f takes it: a dict, a list or an array


class Note(NamedTuple):
    """What there is to say of one evaluation, besides its value."""

    measures: Measures | None = None
    error: str | None = None
    excess: Array | None = None  # how far past each limit its measurements lie
    outside: Point = None  # its point, if that is outside the space. Its row then means nothing


NO_NOTE = Note()


class Outcomes(NamedTuple):
    """Some finished trials. The arrays are never changed."""

    trials: Sequence[int]
    rows: Array
    values: Array  # of the goal, in the user's sign: shape (n,), or (n, m) for several goals
    seconds: Array | float = np.nan  # one for each row, or one for all
    notes: Sequence[Note] | None = None
    violations: Array | None = None  # 0 where feasible, and +inf for a row that can never be the answer

    def take(self, at: Sequence[int] | Index) -> "Outcomes":
        picked = at.tolist() if isinstance(at, np.ndarray) else at
        return Outcomes(
            [self.trials[k] for k in picked],
            self.rows.take(at, 0),
            self.values.take(at, 0),
            self.seconds if isinstance(self.seconds, float) else self.seconds.take(at),
            self.notes and [self.notes[k] for k in picked],
            None if self.violations is None else self.violations.take(at),
        )

    def note(self, k: int) -> Note:
        return self.notes[k] if self.notes else NO_NOTE


def merged(parts: Sequence[Outcomes]) -> Outcomes:
    """The parts as one, in the order asked."""
    if len(parts) == 1 and type(parts[0].trials) is range:
        return parts[0]
    trials, rows, values, seconds, notes, violations = zip(*parts, strict=True)
    sizes = list(map(len, trials))
    whole = Outcomes(
        joined(trials),
        np.concatenate(rows),
        np.concatenate(values),
        spread(seconds, sizes),
        [note for some, n in zip(notes, sizes, strict=True) for note in some or [NO_NOTE] * n]
        if any(notes)
        else None,
        None
        if set(map(type, violations)) == {type(None)}
        else spread([0.0 if some is None else some for some in violations], sizes),
    )
    if type(whole.trials) is range:
        return whole
    whole = whole.take(np.argsort(whole.trials))
    first, n = whole.trials[0], len(whole.trials)
    return whole._replace(trials=range(first, first + n)) if whole.trials[-1] == first + n - 1 else whole


def joined(trials: Sequence[Sequence[int]]) -> Sequence[int]:
    """End to end. Ranges that meet stay a range, which takes no memory."""
    if set(map(type, trials)) == {range}:
        starts, stops = (list(map(attrgetter(end), trials)) for end in ("start", "stop"))
        if starts[1:] == stops[:-1]:
            return range(starts[0], stops[-1])
    return list(chain.from_iterable(trials))


def spread(cells: Sequence[Array | float], sizes: Sequence[int]) -> Array:
    """One array, in which each lone number stands for a whole part."""
    if np.ndarray not in set(map(type, cells)):
        return np.array(cells).repeat(sizes)
    lone = np.array([isinstance(part, float) for part in cells])
    every = np.array([part if isinstance(part, float) else 0 for part in cells], float).repeat(sizes)
    every[~lone.repeat(sizes)] = np.concatenate([part for part in cells if not isinstance(part, float)])
    return every
