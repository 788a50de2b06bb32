"""Tell a command that is broken from one that only fails on part of its space."""

import threading

from ...run.evaluations import Evaluation, same
from ...run.outcomes import Measures, Point
from .program import Failed, Program


class FailFast:
    """Wraps the program, and stops the run if its first `patience` evaluations all fail.

    Those are the first to start, because with several workers a crash overtakes a success.
    """

    def __init__(self, program: Program, patience: int, known: Evaluation | None) -> None:
        self.program, self.patience = program, patience
        self.known = known  # an evaluation that worked, from the journal
        self.has_worked = False
        self.started = self.early_failures = 0
        self.last_failure: Failed | None = None
        self.fatal: Exception | None = None
        self.lock = threading.Lock()

    def __fingerprint__(self) -> str:
        return self.program.provenance.fingerprint

    def __call__(self, point: Point, trial: int) -> float | Measures:
        try:
            return self.attempt(point, trial, self.admit())
        except Failed:
            raise
        except Exception as error:
            self.fatal = error
            raise

    def admit(self) -> int:
        """This evaluation's turn, if it may start."""
        with self.lock:
            if self.fatal:  # threads take up queued points before the search can cancel them
                raise self.fatal
            if self.early_failures == self.patience:
                self.check_has_worked()
            self.started += 1
            return self.started

    def attempt(self, point: Point, trial: int, turn: int) -> float | Measures:
        try:
            cost = self.program(point, trial)
        except Failed as failure:
            with self.lock:
                if self.known and not self.has_worked:
                    self.try_known(self.known, failure if same(point, self.known.x) else None)
                self.last_failure = failure
                self.early_failures += turn <= self.patience
            raise
        self.has_worked = True
        return cost

    def try_known(self, known: Evaluation, failure: Failed | None) -> None:
        """Before a failure goes on record, see that the program still works where the journal says it did."""
        if not (self.fatal or failure):
            try:
                self.program(known.x, known.trial)
            except Failed as again:
                failure = again
        if failure:
            advice = "mend it, or give it a new journal"
            self.fatal = ValueError(
                f"the command fails even at the journal's best point: {advice}\n{failure.details()}"
            )
        if self.fatal:
            raise self.fatal
        self.has_worked = True

    def check_has_worked(self) -> None:
        if self.last_failure and not self.has_worked:
            failures, details = self.early_failures, self.last_failure.details()
            advice = ": mend the command, or raise --patience" * (failures == self.patience)
            raise ValueError(f"the first {failures} evaluations all failed{advice}\n{details}")
