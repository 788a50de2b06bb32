"""Each column's share of an effect: pick well-spread rows, fit a model, and vary each column in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import DATA
from ..model.columns import REAL
from ..model.kernels.draws import Array
from ..model.kernels.layout import Layout
from .relevance import Relevance

MOST_POINTS = 200  # to fit the model to, which takes time as their cube
NEAR = 0.05  # in ranges: a point this close to one already picked adds nothing about the whole space
FEWEST, FEWEST_A_COLUMN = 10, 2  # points below which no model is fitted
TRUSTED = 0.5  # the share of the values' variance that the model must predict in points that it has not seen
# A value this many times the usual distance from the median, often a penalty, would hide all the others.
WILD = 100
TRIALS = 1000  # pairs of predictions behind each share
# Shares that count as 0: for numbers, and for booleans, which a smooth model fits less well.
NEGLIGIBLE = 0.005, 0.1


class Unclear(Exception):
    """The points cannot show which columns matter. The message says why."""


class Sample:
    """Well-spread rows of a search, whose crowd of late and nearly equal points would mislead a model."""

    def __init__(self, layout: Layout, rows: Array) -> None:
        self.layout = layout
        cells, active = layout.inward(rows.copy()), layout.active(rows)
        self.low = cells.min(axis=0, where=active, initial=np.inf)
        width = cells.max(axis=0, where=active, initial=-np.inf) - self.low
        self.varied = np.flatnonzero(width > 0)
        self.width, self.unordered = width[self.varied], np.isin(self.varied, layout.syms)
        self.picked = self.spread_out(self.points(rows))
        self.rows = rows[self.picked]

    def space(self) -> DATA:
        """Of the `points`."""
        kinds = [self.layout.kinds[j] for j in self.varied]
        return DATA([REAL(0, 1) if kind.ordered else kind.col for kind in kinds])

    def points(self, rows: Array) -> Array:
        """The varied columns. Each ordered one goes from 0 to 1 over the range that the search covered."""
        cells = self.layout.inward(rows.copy())[:, self.varied]
        return np.where(self.unordered, cells, ((cells - self.low[self.varied]) / self.width).clip(0, 1))

    def spread_out(self, points: Array) -> list[int]:
        """Each point picked is the farthest from those before it."""
        picked: list[int] = []
        nearest = np.full(len(points), np.inf)
        while len(picked) < MOST_POINTS and nearest.max() > NEAR**2:
            picked.append(int(nearest.argmax()))
            gaps = points - points[picked[-1]]
            gaps[:, self.unordered] = gaps[:, self.unordered] != 0
            np.minimum(nearest, np.einsum("ij,ij->i", gaps, gaps), out=nearest)
        return picked

    def shuffled(self, rng: np.random.Generator) -> Array:
        """New rows, with each column's cells drawn on their own from its active ones."""
        rows, active = np.tile(self.rows[0], (TRIALS, 1)), self.layout.active(self.rows)
        for j in np.flatnonzero(active.any(axis=0)):
            rows[:, j] = rng.choice(self.rows[active[:, j], j], TRIALS)
        return rows


def shares_of(layout: Layout, rows: Array, values: NDArray[Any]) -> dict[int, float]:
    """Each varied column's share of the effect on the values (numbers or booleans), from the largest down."""
    if len(layout.free) > MOST_POINTS // FEWEST_A_COLUMN:
        raise Unclear(f"the model takes at most {MOST_POINTS // FEWEST_A_COLUMN} columns")
    sample = Sample(layout, rows) if len(rows) else None
    if sample is None or len(sample.rows) < max(FEWEST, FEWEST_A_COLUMN * len(sample.varied)):
        raise Unclear("too few well-spread points")
    values, effects, binary = values[sample.picked], np.zeros(len(sample.varied)), values.dtype == bool
    if binary and min(values.sum(), (~values).sum()) < FEWEST / 2:
        raise Unclear("too few of one outcome")
    if values.min() != values.max():
        points = sample.points(sample.rows)
        models = (Relevance(sample.space(), points, warped) for warped in warps(values.astype(float)))
        model = max(models, key=Relevance.explained)
        model.prune()
        if model.explained() < TRUSTED:
            raise Unclear("f is too rough or noisy to model from these points")
        effects = total_effects(sample, model)
        effects[effects < NEGLIGIBLE[binary] * effects.sum()] = 0
    shares = effects / (effects.sum() or 1)
    seen = layout.active(sample.rows).sum(axis=0)[sample.varied] >= FEWEST  # or else a 0 would mean nothing
    return {
        int(sample.varied[k]): float(shares[k])
        for k in np.argsort(-shares, kind="stable")
        if shares[k] or seen[k]
    }


def warps(values: Array) -> Iterator[Array]:
    """The forms of the values to try: as they are, unless some are wild, and blended with their ranks."""
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    values = values / abs(values).max()
    gaps = values - np.median(values)
    gaps /= max(np.quantile(abs(gaps), 0.8) or abs(gaps).max(), 1e-300)
    if abs(gaps).max() < WILD:
        yield gaps
    tamed = np.arcsinh(gaps).clip(-3, 3)
    yield tamed / tamed.std() + ranks / ranks.std()


def total_effects(sample: Sample, model: Relevance) -> Array:
    """For each column, the mean squared change in the prediction when it alone is drawn again (Jansen)."""
    rng, effects = np.random.default_rng(0), np.zeros(len(sample.varied))
    rows, others = sample.shuffled(rng), sample.shuffled(rng)

    def predict(rows: Array) -> Array:
        return model.predict(sample.points(sample.layout.canonical(rows)))

    if model.kept.any():
        before = predict(rows.copy())
        for k, j in enumerate(sample.varied):
            if model.kept[k] or any(j == parent for _, parent, _ in sample.layout.conditions):
                changed = rows.copy()
                changed[:, j] = others[:, j]
                effects[k] = np.mean((predict(changed) - before) ** 2)
    return effects
