"""The progress bar: evaluations, the best value and the time left, on stderr.

A thread reads the counts a few times a second. So the bar costs an evaluation nothing, and its clock runs
during a long one.
"""

import math
import sys
import threading
from time import monotonic
from typing import Any

from .limits import Limits
from .result import with_error
from .workers.inline import Inline

DELAY = 1.5  # seconds before a bar that nobody asked for appears
PERIOD = 0.2  # seconds between drawings


def watched() -> bool:
    """Whether stderr is a terminal, or this is a notebook."""
    return "ipykernel" in sys.modules or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


class Progress:
    def __init__(self, inline: Inline, limits: Limits, asked_for: bool) -> None:
        self.inline, self.driver, self.limits = inline, limits.driver, limits
        self.first = self.nfev = self.driver.nfev
        self.began = self.gained = monotonic()
        self.bar: Any = None
        if asked_for:
            self.draw()
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.tick, args=[PERIOD if asked_for else DELAY], daemon=True)
        self.thread.start()

    def tick(self, pause: float) -> None:
        while not self.closing.wait(pause):
            self.draw()
            pause = PERIOD

    def draw(self) -> None:
        from tqdm import tqdm

        nfev, unfiled = self.driver.nfev, self.inline.unfiled.copy()
        if nfev + len(unfiled) > self.nfev:
            self.nfev, self.gained = nfev + len(unfiled), monotonic()
        text, left = self.standing(unfiled), self.seconds_left()
        text += f", {tqdm.format_interval(left)} left" if left < math.inf else ""
        if self.bar is None:
            total = None if self.limits.budget == math.inf else max(self.limits.budget, self.nfev)
            shape = ("{percentage:3.0f}%|{bar}| {n}/{total}" if total else "{n}") + " evaluations, {desc}"
            self.bar = tqdm(desc=text, total=total, initial=self.nfev, bar_format=shape)
        self.bar.n = self.nfev
        self.bar.set_description_str(text)

    def standing(self, unfiled: list[float]) -> str:
        best, sign = self.driver.best, self.driver.goal.sign
        best.eager = True  # this thread may only read
        if best.leader and (missed := best.missed()):
            return f"none feasible, nearest miss {missed:.3g}"
        if best.noisy():
            pick, _, stderr, _ = best.snapshot()()
            known = pick and stderr >= 0 and with_error(pick.values.item(), stderr)
            return f"best {known}" if known else "no estimate yet"
        cost = min([best.cost, *(sign * value for value in unfiled)])  # a NaN never wins: it is never first
        return f"best {sign * cost:.6g}" if cost < math.inf else "no value yet"

    def seconds_left(self) -> float:
        end, made = self.limits.deadline, self.nfev - self.first
        if made and self.limits.budget < math.inf:
            end = min(end, self.gained + (self.limits.budget - self.nfev) * (self.gained - self.began) / made)
        return max(0, end - monotonic())

    def close(self) -> None:
        self.closing.set()
        self.thread.join()
        if self.bar is not None:
            self.draw()
            self.bar.close()
