"""The trials that have been asked for and have no outcome yet."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

import numpy as np

from ..model.kernels.draws import Array
from ..model.kernels.layout import keys

Trials = tuple[Sequence[int], Array]  # their numbers, in rising order, and their rows


class Pending:
    """A batch that comes back as it left stays one array. Anything else is taken apart into rows."""

    def __init__(self, d: int) -> None:
        self.none: Trials = (), np.empty((0, d))
        self.whole: Trials | None = None
        self.loose: dict[int, Array] = {}
        self.count = 0
        self.keys: dict[int, bytes] = {}  # of the loose rows, once they have been looked among
        self.twins: dict[bytes, dict[int, None]] = {}  # the trials that have each of those keys

    def rows(self) -> dict[int, Array]:
        """By trial. Only this class changes it."""
        if self.whole:
            self.loose, self.whole = dict(zip(*self.whole, strict=True)), None
        return self.loose

    def add(self, trials: Sequence[int], rows: Array) -> None:
        if self.count:
            self.rows().update(zip(trials, rows, strict=True))
            self.count = len(self.loose)
        else:
            self.whole, self.count = (trials, rows), len(trials)

    def remove(self, trials: Sequence[int]) -> None:
        """Those of them that are here."""
        if self.whole and trials == self.whole[0]:
            self.whole, self.count = None, 0
        elif self.count:
            rows = self.rows()
            for trial in trials:
                rows.pop(trial, None)
                if (key := self.keys.pop(trial, None)) is not None:
                    del self.twins[key][trial]
                    if not self.twins[key]:
                        del self.twins[key]
            self.count = len(rows)

    def find(self, rows: Array) -> dict[int, int]:
        """From positions among `rows` to the trials that have those very rows. No trial is used twice."""
        waiting = self.rows()
        if new := [*islice(reversed(waiting), len(waiting) - len(self.keys))][::-1]:
            for trial, key in zip(new, keys(np.array([waiting[trial] for trial in new])), strict=True):
                self.keys[trial] = key
                self.twins.setdefault(key, {})[trial] = None
        unused: dict[bytes, Iterator[int]] = {}
        found = (next(unused.setdefault(key, iter(self.twins.get(key, ()))), None) for key in keys(rows))
        return {k: trial for k, trial in enumerate(found) if trial is not None}

    def first(self, n: float | None = None, skip: Container[int] = ()) -> Trials:
        """The earliest n, or all of them, but none in `skip`."""
        n = None if n is None or n >= self.count else int(n)
        if self.whole and not skip:
            return self.whole if n is None else (self.whole[0][:n], self.whole[1][:n])
        rows = self.rows()
        trials = sorted(islice((trial for trial in rows if trial not in skip), n))
        return (trials, np.array([rows[trial] for trial in trials])) if trials else self.none
