"""The progress bar: evaluations, the best value and the time left, on stderr."""

import math
import sys
from collections.abc import Sequence
from time import monotonic
from typing import Any

from .limits import Limits

DELAY = 1.5  # seconds before a bar that nobody asked for appears


def watched() -> bool:
    """Whether stderr is a terminal, or this is a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    def __init__(self, limits: Limits, delay: float) -> None:
        self.limits, self.sign = limits, limits.driver.sign
        self.first = self.nfev = limits.driver.nfev
        self.best = limits.driver.best
        self.began = monotonic()
        self.due = self.began + delay
        self.bar: Any = None

    def __call__(self, indices: Sequence[int], values: Sequence[float], caught: object) -> None:
        self.nfev += len(values)
        for value in values:
            if self.sign * value < self.best:
                self.best = self.sign * value
        if monotonic() >= self.due:
            self.draw()

    def draw(self) -> None:
        from tqdm import tqdm

        now, limits = monotonic(), self.limits
        pace = (now - self.began) / max(self.nfev - self.first, 1)
        left = max(0, min((limits.budget - self.nfev) * pace, limits.deadline - now))
        total = None if limits.budget == math.inf else limits.budget
        best = f"{self.sign * self.best:.6g}" if self.best < math.inf else "none yet"
        text = f"best {best}, {tqdm.format_interval(left)} left"
        if self.bar is None:
            shape = "{percentage:3.0f}%|{bar}| {n}/{total}" if total else "{n}"
            self.bar = tqdm(
                desc=text, total=total, initial=self.nfev, bar_format=shape + " evaluations, {desc}"
            )
        self.bar.n = self.nfev
        self.bar.set_description_str(text)
        self.due = now + 0.1

    def close(self) -> None:
        if self.bar is not None:
            self.draw()
            self.bar.close()
