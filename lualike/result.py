"""What a search has found."""

import copy
import math
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from .draws import Array
from .packed import Packed
from .record import Snapshot
from .space import Space


@frozen(eq=False)
class Evaluation:
    """A point, and what f returned for it."""

    x: Any
    fun: float

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Evaluation):
            return NotImplemented
        same_x = np.array_equal(self.x, other.x) if isinstance(self.x, np.ndarray) else self.x == other.x
        return bool(same_x) and (self.fun == other.fun or (math.isnan(self.fun) and math.isnan(other.fun)))


class Result:
    """A snapshot of a search. The long parts are worked out when they are first read."""

    def __init__(
        self, space: Space, sign: int, record: Snapshot, kept: bool, best: Array | None, model: Any, *,
        fun: float, nfev: int, reason: str | None, seed: int,
    ) -> None:  # fmt: skip
        self._space, self._sign, self._record, self._kept, self._best = space, sign, record, kept, best
        if isinstance(model, Packed) and model.unpacked is None:  # its arrays never change
            self._model: Any = Packed(model.layout, model.mu, model.sd, model.shares, model.fresh, model.n)
        else:
            self._model = copy.deepcopy(model, {id(symbol): symbol for symbol in space.symbols})
        self.fun = fun
        """The best value, in the user's sign, or NaN if no evaluation has succeeded."""
        self.nfev = nfev
        self.reason = reason
        """Why the search stopped, or None if it has not."""
        self.seed = seed

    @cached_property
    def x(self) -> Any:
        """The best point evaluated, or None if no evaluation has succeeded."""
        return None if self._best is None else self._space.point(self._best)

    @property
    def success(self) -> bool:
        return self._best is not None and self.reason != "diverged"

    @cached_property
    def model(self) -> Any:
        """The model that the method last drew points from."""
        return self._model.plain() if isinstance(self._model, Packed) else self._model

    @cached_property
    def costs(self) -> Array:
        """Every value that f returned, in the order asked. An exception in `catch` is NaN."""
        return self._record.values()

    @cached_property
    def nfail(self) -> int:
        return self.nfev - int(np.count_nonzero(self._sign * self._record.values() < math.inf))

    @cached_property
    def improvements(self) -> list[Evaluation]:
        """Each evaluation that beat all those before it."""
        return [Evaluation(self._space.point(row), fun) for row, fun in self._record.improvements(self._sign)]

    @cached_property
    def history(self) -> list[Evaluation]:
        """Every evaluation, lined up with `costs`."""
        if not self._kept:
            raise ValueError(
                "this search kept only `costs` and `improvements`: pass keep_history=True for `history`"
            )
        return [
            Evaluation(x, fun)
            for rows, values, _ in self._record.chunks()
            for x, fun in zip(self._space.points(rows), values.tolist(), strict=True)
        ]

    def __repr__(self) -> str:
        x = (
            np.array2string(self.x, separator=", ", threshold=20, prefix=" " * 10)
            if isinstance(self.x, np.ndarray)
            else repr(self.x)
        )
        x = x if len(x) <= 400 else f"{x[:300]} ... {x[-80:]}"
        return (
            f"Result\n  x       {x}\n  fun     {self.fun:.10g}\n  nfev    {self.nfev} ({self.nfail} failed)\n"
            f"  reason  {self.reason}\n  seed    {self.seed}"
        )
