"""Guided steps: mutate the best rows, and evaluate the mutants that a Gaussian process likes best."""

import math

import numpy as np

from ...draws import Array
from ...verbs import fit, samples
from ...weights import top
from .ledger import Ledger, Part
from .moves import mutate
from .process import Process

FIRST = 6  # random rows before the first fit
MEMORY = 100  # rows that the process is fitted to
PARENTS, MUTANTS, STRANGERS = 5, 200, 30
NOVELTY = 2.0
MOST_CHOSEN = 64


class Guide:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.process = ledger, Process(ledger.cube)
        self.rows, self.costs = np.empty((0, ledger.layout.d)), np.empty(0)
        self.read = 0

    def learn(self, rows: Array, costs: Array) -> None:
        """Keep the best half of the memory, and the latest of the rest."""
        self.rows, self.costs = np.concatenate([self.rows, rows]), np.concatenate([self.costs, costs])
        if len(self.costs) > MEMORY:
            order = self.costs.argsort(kind="stable")
            kept = np.sort(np.append(order[: MEMORY // 2], np.sort(order[MEMORY // 2 :])[-MEMORY // 2 :]))
            self.rows, self.costs = self.rows[kept], self.costs[kept]

    def catch_up(self) -> None:
        ledger, known = self.ledger, self.ledger.model.known
        for first in range(self.read, len(known), MEMORY):
            self.learn(*map(np.array, zip(*known[first : first + MEMORY], strict=True)))
        self.read = len(known)
        if ledger.best < self.costs.min(initial=math.inf):
            self.learn(ledger.best_row[None], np.array([ledger.best]))

    def propose(self) -> Array:
        ledger, rng = self.ledger, self.ledger.rng
        n = ledger.batch
        if len(self.costs) < FIRST or self.costs.min() == self.costs.max():
            return ledger.unseen(
                samples(ledger.model if len(self.costs) < FIRST else ledger.model.whole, n + 4, rng)
            )[:n]
        ledger.shown = fit(ledger.model, self.rows, top(PARENTS)(self.costs))
        parents = self.rows[rng.choice(self.costs.argsort(kind="stable")[:PARENTS], MUTANTS + 2 * n)]
        rows = np.concatenate(
            [mutate(ledger.cube, parents, rng), samples(ledger.model.whole, STRANGERS, rng)]
        )
        rows = ledger.unseen(rows)
        if len(rows) <= n:
            return rows
        self.process.fit(self.rows, scores(self.costs))
        bonus = NOVELTY * np.log(novelty(self.rows, self.costs, rows))
        return rows[self.process.choose(rows, bonus, min(n, MOST_CHOSEN))]

    def run(self, patience: int) -> Part[None]:
        """Until `patience` evaluations have passed since a new best row changed an integer or a symbol."""
        ledger, idle = self.ledger, 0
        while idle < patience and not ledger.exhausted:
            self.catch_up()
            before = ledger.best_row
            self.learn(*(yield from ledger.evaluate(self.propose())))
            idle = 0 if (before != ledger.best_row)[ledger.wholes].any() else idle + ledger.batch


def scores(costs: Array) -> Array:
    """Ranks with mean 0 and sd 1, so that neither the costs' scale nor a failure matters."""
    _, level, counts = np.unique(costs, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[level]
    return (ranks - ranks.mean()) / ranks.std()


def novelty(seen: Array, costs: Array, rows: Array) -> Array:
    tied = costs[:, None] == costs
    if tied.sum() == len(costs):
        return np.ones(len(rows))
    differ = seen[:, None] != seen
    pairs = np.triu((differ.sum(axis=2) <= 4) | tied, 1)
    changed, moved = differ[pairs].astype(float), ~tied[pairs]
    p = np.full(seen.shape[1], 0.7)
    for _ in range(5):
        chance = np.maximum(1 - np.exp(changed.dot(np.log(1 - p))), 1e-9)
        p = (p * (moved / chance).dot(changed) + 1) / (changed.sum(axis=0) + 1.05)
    return 1 - 0.999 * np.exp(((rows[:, None] != seen) @ np.log(1 - p)).max(axis=1))
