"""The rows that have been measured, each with the mean and the scatter of its measurements."""

from typing import NamedTuple

import numpy as np

from ....model.kernels.draws import Array
from ....model.kernels.layout import Index
from ...strategy import Scores
from ..archive import digests

LUCK = 3  # standard errors of a site's mean that may be luck
LARGEST = 1e100  # a value is cut to this, so that its square is finite


class Sites(NamedTuple):
    """The outputs are the cost, then the excess over each limit. They leave out failures."""

    rows: Array
    counts: Array  # of the measurements that worked
    failures: Array
    means: Array  # (site, output)
    scatter: Array  # (site, output): the sum of squared differences from the mean

    def take(self, at: Index) -> "Sites":
        return Sites(*(cells[at] for cells in self))


def outputs(scores: Scores) -> Array:
    """An array of (measurement, output)."""
    return scores.costs[:, None] if scores.excess is None else np.column_stack([scores.costs, scores.excess])


def measured(rows: Array, scores: Scores, units: Array) -> Sites:
    """A site for each measurement."""
    worked = scores.costs < np.inf
    values = np.where(worked[:, None], np.clip(outputs(scores) / units, -LARGEST, LARGEST), 0)
    return Sites(rows, worked.astype(float), (~worked).astype(float), values, np.zeros(values.shape))


def joined(parts: list[Sites]) -> Sites:
    return Sites(*map(np.concatenate, zip(*parts, strict=True)))


def pooled(parts: list[Sites]) -> Sites:
    """One site for each distinct row, in the order first met (Chan, Golub and LeVeque's update)."""
    every = joined(parts)
    places: dict[int, int] = {}
    at = np.array([places.setdefault(name, len(places)) for name in digests(every.rows)])

    def total(cells: Array) -> Array:
        sums = np.zeros((len(places), *cells.shape[1:]))
        np.add.at(sums, at, cells)
        return sums

    counts, weights = total(every.counts), every.counts[:, None]
    means = total(weights * every.means) / np.maximum(counts, 1)[:, None]
    scatter = total(every.scatter + weights * (every.means - means[at]) ** 2)
    return Sites(
        every.rows[np.unique(at, return_index=True)[1]], counts, total(every.failures), means, scatter
    )
