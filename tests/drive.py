"""What the tests of running share: every method, and one way to call each interface."""

import numpy as np
import pytest

from lualike import CEM, Restart, Search, minimize, top

METHODS = ["auto", "random", "climb", "cem", "qcem", "ras"]
SMALL_CEM = CEM(n=10, weights=top(3))
SQUARE = [(-5, 5), (-3, 7)]  # the sphere's minimum is off centre


def sphere(x):
    return float(np.dot(x, x))


def by_minimize(f, space, budget, **options):
    return minimize(f, space, budget=budget, **options)


def by_run(f, space, budget, **options):
    """In two legs, the first ending inside a batch."""
    search = Search(space, **options)
    search.run(f, budget=max(1, budget // 3))
    return search.run(f, budget=budget)


def by_ask_and_tell(f, space, budget, **options):
    """Answers each batch backwards."""
    search = Search(space, **options)
    while (room := budget - search.result.nfev) and (points := search.ask()[:room]):
        costs = [f(point) for point in search.ask()[:room]]
        search.tell(points[::-1], costs[::-1])
    return search.result


every_method = pytest.mark.parametrize("method", [*METHODS, pytest.param(Restart(SMALL_CEM), id="restart")])
every_interface = pytest.mark.parametrize("solve", [by_minimize, by_run, by_ask_and_tell])


class Spy:
    """Wraps f, and keeps each point and value. Call number `fail_at` raises `error` instead."""

    def __init__(self, f=sphere, fail_at=None, error=None):
        self.f, self.fail_at, self.error = f, fail_at, error
        self.points, self.values = [], []

    def __call__(self, x):
        if len(self.points) + 1 == self.fail_at:
            self.fail_at, self.failed_on = None, x.copy()
            raise self.error
        self.points.append(x.copy())
        self.values.append(self.f(x))
        return self.values[-1]
