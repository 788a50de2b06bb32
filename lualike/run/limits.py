"""When a run must stop: its budget, target, deadline and tolerance, and Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Callable
from time import monotonic
from typing import Any, Self

from ..model import checks
from .driver import Driver

BUDGET_PER_COLUMN = 1000
PATIENCE = 100  # with `tol`: evaluations a column that may pass without a gain of that size


def default_budget(free_columns: int) -> int:
    return BUDGET_PER_COLUMN * max(1, free_columns)


class Limits:
    def __init__(
        self,
        driver: Driver,
        budget: float | None,
        target: float | None,
        seconds: float | None,
        tol: float | None,
    ) -> None:
        self.driver = driver
        self.budget: float = math.inf if budget is None else checks.count("budget", budget)
        if budget is None and seconds is None:
            self.budget = driver.nfev + default_budget(len(driver.space.layout.free))
        if driver.goal.several and (target, tol) != (None, None):
            raise ValueError("target and tol are for one goal: with several, stop by budget or seconds")
        self.target = -math.inf if target is None else driver.goal.sign * checks.number("target", target)
        self.seconds = None if seconds is None else checks.positive("seconds", seconds)
        self.deadline = monotonic() + (self.seconds or math.inf)
        self.tol = None if tol is None else checks.number("tol", tol, "at least 0", lambda v: v >= 0)
        self.to_beat, self.gained_at = math.inf, 0
        driver.best.eager = tol is not None

    def reason(self) -> str | None:
        """Why no more evaluations may start, if that is so."""
        driver = self.driver
        if driver.diverged:
            return "diverged"
        if driver.best.cost <= self.target and driver.best.meets(self.target, self.spent()):
            return "target"
        if driver.nfev >= self.budget:
            return driver.ended or "budget"
        if self.seconds and self.late():
            return "seconds"
        if self.tol is not None and self.stalled(self.tol):
            return "converged"
        return None

    def spent(self) -> bool:
        return self.driver.nfev >= self.budget or bool(self.seconds and self.late())

    def late(self) -> bool:
        return monotonic() >= self.deadline

    def stalled(self, tol: float) -> bool:
        cost, nfev = self.driver.best.cost, self.driver.nfev
        if cost < self.to_beat or cost == math.inf:
            self.to_beat, self.gained_at = cost - tol, nfev
        return nfev - self.gained_at >= PATIENCE * max(1, len(self.driver.space.layout.free))


class CtrlC:
    """Inside `with`, Ctrl-C stops f at once, but waits for the method and the books, so that the search
    can go on. A second Ctrl-C never waits."""

    def __init__(self) -> None:
        self.exposed = False  # True while f runs in this thread
        self.pressed = 0.0  # when, if it has been
        self.handling = False

    def __enter__(self) -> Self:
        main = threading.current_thread() is threading.main_thread()
        self.handling = main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self.handling:
            signal.signal(signal.SIGINT, self.on_sigint)
        return self

    def expose(self, f: Callable[[Any], Any], x: Any) -> Any:
        """f(x), which Ctrl-C stops at once. Even if f takes the exception itself, its answer is dropped."""
        try:
            self.exposed = True
            value = None if self.pressed else f(x)
        except Exception:
            if not self.pressed:
                raise
        finally:
            self.exposed = False
        if self.pressed:
            raise KeyboardInterrupt
        return value

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        if self.pressed:
            raise KeyboardInterrupt

    def on_sigint(self, number: int, frame: object) -> None:
        again, self.pressed = self.pressed, self.pressed or monotonic()
        if self.exposed or again:
            self.exposed = False
            raise KeyboardInterrupt

    def __exit__(self, kind: object, *details: object) -> None:
        if self.handling:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.pressed and kind is None:
            raise KeyboardInterrupt
