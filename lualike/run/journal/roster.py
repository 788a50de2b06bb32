"""What a journal knows of its trials besides their outcomes: who holds each, and which are on record."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..outcomes import Outcomes
from ..pending import Pending
from ..repeats import digests
from .locks import RUN, clear, encloses, holder_of

PAGE = 4096  # trials


class Holdings(NamedTuple):
    """What other processes have in hand."""

    held: set[int]  # the trials of those that are alive
    orphans: set[int]  # the trials of those that died
    runs: list[str]  # the leases of the runs that are going on


class Roster:
    def __init__(self) -> None:
        self.holders: dict[str, set[int]] = {}  # the waiting trials of each lease that may still matter
        self.spelled: set[int] = set()  # waiting trials whose points are in the journal
        self.latest = -1  # the highest trial with an outcome
        self.pages: defaultdict[int, NDArray[np.int64]] = defaultdict(lambda: np.zeros(PAGE, np.int64))

    def hold(self, trials: Sequence[int], token: str | None, spelled: bool) -> None:
        for held in self.holders.values():
            held.difference_update(trials if held else ())
        if token:
            self.holders.setdefault(token, set()).update(trials)
        if spelled:
            self.spelled.update(trials)

    def survey(self, journal: str, mine: Container[object], pending: Pending) -> Holdings:
        """Look at each lease that is not `mine`, and clear away those that no longer matter."""
        found = Holdings(set(), set(), [])
        for token in [token for token in self.holders if token not in mine]:
            trials, holder, is_run = self.holders[token], holder_of(journal, token), token.startswith(RUN)
            if holder == "alive":
                found.held.update(trials)
                if is_run and not encloses(token):
                    found.runs.append(token)
            elif (holder == "killed" or is_run) and not trials.isdisjoint(pending.rows()):
                found.orphans.update(trials)
            else:
                del self.holders[token]
                clear(journal, token)
        return found

    def digest(self, trial: int) -> int:
        """Of the trial's point and value, or 0 if it has none yet."""
        page = self.pages.get(trial // PAGE)
        return 0 if page is None else int(page[trial % PAGE])

    def mark(self, trial: int, digest: int) -> None:
        self.pages[trial // PAGE][trial % PAGE] = digest or 1
        self.latest = max(self.latest, trial)

    def settle(self, outcomes: Outcomes, marked: bool = False) -> None:
        for trial, digest in () if marked else zip(outcomes.trials, digests(outcomes), strict=True):
            self.mark(trial, digest)
        self.hold(outcomes.trials, None, False)
        self.spelled.difference_update(outcomes.trials)
