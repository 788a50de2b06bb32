"""The default method does its linear algebra on one thread.

Its matrices are small, so more threads only wait for each other: three times as long on an idle machine, and
ten times beside busy workers. They also round differently, which would end a journal's exact replay.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from ...model.kernels.draws import Array
from ..strategy import Scores, Strategy

Value = TypeVar("Value")


@cache
def libraries(with_scipy: bool) -> list[Any]:
    """SciPy brings a BLAS of its own, and is imported late."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def on_one_thread(work: Callable[..., Value], *arguments: Any) -> Value:
    """As `ThreadpoolController.limit`, which takes several times as long to enter."""
    loaded = libraries("scipy.linalg" in sys.modules)
    changed = [(library, count) for library in loaded if (count := library.get_num_threads()) != 1]
    try:
        for library, _ in changed:
            library.set_num_threads(1)
        return work(*arguments)
    finally:
        for library, count in changed:
            library.set_num_threads(count)


class OneThread:
    """A strategy that runs another on one thread. f still has them all.

    Changing the threads takes time, so what it is told waits for the next ask.
    """

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self.news: list[tuple[Sequence[int], Array, Scores]] = []

    @property
    def model(self) -> object:
        return self.strategy.model

    @property
    def ended(self) -> str | None:
        return self.strategy.ended

    def ask(self, first: int, n: int | None) -> Array:
        return on_one_thread(self.think, first, n)

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        self.news.append((trials, rows, scores))

    def think(self, first: int, n: int | None) -> Array:
        while self.news:
            self.strategy.tell(*self.news.pop(0))
        return self.strategy.ask(first, n)
