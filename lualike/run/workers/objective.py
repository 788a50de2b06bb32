"""The user's f: how it is called, and what its answers and exceptions come to."""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...model import checks
from ...model.kernels.draws import Array
from ..outcomes import Note, Outcomes
from ..plan import Plan
from ..readings import one_each

Catch = type[BaseException] | Sequence[type[BaseException]]
FLOAT = np.dtype(float)
SHOWN = 8  # points that an exception's note names


class Objective:
    def __init__(self, f: Callable[..., Any], catch: Catch, plan: Plan) -> None:
        checks.function("f", f)
        self.f, self.catch = f, checks.exception_types("catch", catch)
        self.space, self.goal, self.vectorized = plan.space, plan.goal, plan.vectorized
        self.numbered = takes_trial(f)
        self.takes_rows = self.space.plain and not self.space.grids  # a point is just a copy of its row

    def argument(self, rows: Array) -> Any:
        """For one call: of one row, or of many if f is vectorized."""
        if self.takes_rows:
            return (rows if self.vectorized else rows[0]).copy()
        return self.space.table(rows) if self.vectorized else self.space.points(rows)[0]

    def keywords(self, trials: Sequence[int]) -> dict[str, Any]:
        return {"trial": np.array(trials) if self.vectorized else trials[0]} if self.numbered else {}

    def returned(self, trials: Sequence[int], rows: Array, value: Any, seconds: float) -> Outcomes:
        """What one call gave. Its rows share its time."""
        n = len(trials)
        if not self.goal.names:  # the two commonest answers need no reading
            if isinstance(value, float) and n == 1:
                return Outcomes(trials, rows, np.array((value,)), seconds)
            if self.vectorized and type(value) is np.ndarray and value.dtype is FLOAT and value.shape == (n,):
                return Outcomes(trials, rows, value.copy(), seconds / n)
        each = one_each(value, n, self.goal.squares) if self.vectorized else [value]
        return self.goal.outcomes(self.space, trials, rows, each, seconds / n)

    def number(self, value: object, rows: Array) -> float:
        """A bare cost in any other form than a number."""
        return self.returned([0], rows, value, 0).values.item()

    def caught(self, error: BaseException, rows: Array) -> str:
        """Describe an error that `catch` takes. Any other is raised, with a note naming its point."""
        if not isinstance(error, self.catch) or isinstance(error, KeyboardInterrupt):
            raise self.located(error, rows)
        return f"{type(error).__name__}: {error}"

    def failed(self, trials: Sequence[int], rows: Array, why: str, seconds: float) -> Outcomes:
        n = len(rows)
        return self.goal.outcomes(
            self.space, trials, rows, [math.nan] * n, seconds / n, [Note(error=why)] * n
        )

    def located(self, error: BaseException, rows: Array) -> BaseException:
        shown = ", ".join(map(repr, self.space.points(rows[:SHOWN]))) + ", ..." * (len(rows) > SHOWN)
        return noted(error, f"while evaluating {'the point' if len(rows) == 1 else 'the points'} {shown}")


def takes_trial(f: Callable[..., Any]) -> bool:
    """Whether f has a parameter named `trial` after its first, which the caller has not filled."""
    try:
        others = list(inspect.signature(f).parameters.values())[1:]
    except (TypeError, ValueError):  # some built-in functions have no signature
        return False
    filled = isinstance(f, partial) and "trial" in f.keywords
    by_name = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    return not filled and any(other.name == "trial" and other.kind in by_name for other in others)


def noted(error: BaseException, note: str) -> BaseException:
    """As `add_note`, which an exception that is a frozen dataclass refuses."""
    vars(error).setdefault("__notes__", []).append(note)
    return error
