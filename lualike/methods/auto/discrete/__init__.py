"""The lanes for spaces with integers or symbols, beside those for the best row's reals.

The scan finishes each new best row. Breeding starts afresh again and again, and finishes its own best row as
a rival. Shaking tries plain mutants of the best row, in search of a better well next to it.
"""

import numpy as np

from ...protocol import Steps, round_up
from .. import continuous
from ..archive import Archive
from ..gaussian import population
from ..guide.moves import mutate
from ..runner import Runner, Source
from ..trials import CHUNK_CELLS
from .breed import breed
from .scan import Scanner, finish

# The lanes' weights, beside 1 for the reals. They were settled on the long mixed benchmark.
SCAN, BREED, SHAKE = 1.0, 1.0, 0.7
FRESH = 60  # evaluations a column since the last gain, at which breeding and shaking reach half their weights
GROWTH, LARGEST = 1.5, 1000  # of the population
CHEAP = 3  # times as many rows a generation for a vectorized f


def lanes(archive: Archive) -> list[Source]:
    scanner = Scanner(archive)
    size = population(archive.cube.d) * GROWTH * (CHEAP if archive.brief.cheap else 1)

    def staleness() -> float:
        idle = archive.count - archive.best_at + 1
        return idle / (idle + FRESH * archive.cube.d)

    def shaking() -> float:
        """With no reals to share the evaluations, it would take too many from a young population."""
        return SHAKE * staleness() ** (3 if archive.discrete else 1)

    return [
        Runner(archive, scanner.steps(), lambda: SCAN * scanner.has_work()),
        *([] if archive.discrete else continuous.lanes(archive)),
        Runner(archive, rivals(archive, size), lambda: BREED * staleness()),
        Runner(archive, shake(archive, round_up(int(size), archive.batch)), shaking),
    ]


def rivals(archive: Archive, size: float) -> Steps:
    start, d = archive.best_row, archive.cube.d
    while True:
        row, cost = yield from breed(archive, start, round_up(int(size), archive.batch))
        if (row != archive.best_row)[archive.layout.whole].any():
            yield from finish(archive, row, cost)
        start = archive.cube.rows(archive.rng.uniform(-0.5, 0.5, (1, d)))[0]
        size = min(size * GROWTH, LARGEST, max(population(d), CHUNK_CELLS / d))


def shake(archive: Archive, n: int) -> Steps:
    while True:
        yield mutate(archive.cube, np.tile(archive.best_row, (n, 1)), archive.rng), None
