"""Where a run or a caller of `ask` gets trials, and hands in their outcomes."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from .driver import Driver
from .outcomes import Outcomes
from .pending import Trials


class Resumed(NamedTuple):
    """What a search took over from its journal."""

    evaluations: int = 0
    departed: bool = False  # the method could not be replayed, and began again from them


class Storage:
    """This one is in memory, for a single process. A `Journal` is also on disk, and may be shared."""

    durable = False  # whether it wants each evaluation the moment that it finishes
    shared = False  # whether another run is using it now
    resumed = Resumed()

    def __init__(self, driver: Driver) -> None:
        self.driver = driver

    def __enter__(self) -> None:
        """Inside `with`, the driver is up to date, and no other process changes it."""

    def __exit__(self, *details: object) -> None:
        pass

    def refresh(self) -> None:
        """Take in what other processes have done."""

    def is_on_record(self, trial: int) -> bool:
        """Whether a trial that was asked for has an outcome."""
        return trial not in self.driver.pending.rows()

    def begin_run(self, f: object, budget: float, again: Callable[[Outcomes], Outcomes] | None) -> bool:
        """False if it must be tried later. `again` evaluates a row once more; with None, f is trusted."""
        return True

    def end_run(self, cleanly: bool) -> None:
        pass

    def claim(self, n: int | None, budget: float, busy: Collection[int] = ()) -> Trials:
        """For a run: up to n trials, or a whole batch, within the budget. Waiting ones come first.

        `busy` are those that are already being evaluated.
        """
        pending, room = self.driver.pending, budget - self.driver.nfev - len(busy)
        if n is not None and n < room:
            room = n
        if room <= 0:
            return pending.none
        if pending.count and (waiting := pending.first(room, busy))[0]:
            return self.claim_waiting(waiting, n)
        trials, rows = asked = self.claim_new(n and int(room))
        return asked if len(trials) <= room else (trials[: int(room)], rows[: int(room)])

    def claim_waiting(self, waiting: Trials, n: int | None) -> Trials:
        return waiting

    def claim_new(self, n: int | None) -> Trials:
        return self.driver.ask(n)

    def hand_out(self, n: int | None) -> Trials:
        """For `ask`: n new trials, or else those that wait, or else a new batch."""
        if n is None and self.driver.pending.count:
            return self.driver.pending.first()
        return self.driver.ask(n, insist=True)

    def file(self, outcomes: Outcomes, told: bool = False, prior: bool = False) -> None:
        """Hand in finished trials: from a run, or `told` by the caller, perhaps as `prior` measurements."""
        self.driver.tell(outcomes, prior)
