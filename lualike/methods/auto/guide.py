"""Guided steps: mutate the best rows, and evaluate the mutants that a Gaussian process likes best."""

import math

import numpy as np

from ...draws import Array
from ...verbs import fit, samples
from ...weights import top
from .ledger import Ledger, Part
from .moves import mutate
from .novelty import Novelty
from .process import Process

FIRST = 5  # random rows before the first fit
MEMORY = 100  # rows that the process is fitted to
PARENTS, MUTANTS, ROUNDS = 3, 120, 2
NOVELTY = 4.0
MOST_CHOSEN = 32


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
        self.process.fit(self.rows, scores(self.costs))
        return self.choose(*self.candidates())

    def candidates(self) -> tuple[Array, Array, Array]:
        """Mutants of the best rows, then mutants of the most promising of those."""
        ledger, rng = self.ledger, self.ledger.rng
        novelty = Novelty(self.rows, self.costs)
        parents = self.rows[self.costs.argsort(kind="stable")[:PARENTS]]
        rows, promise, bonus = self.rows[:0], np.empty(0), np.empty(0)
        for _ in range(ROUNDS):
            mutants = mutate(ledger.cube, rng.choice(parents, MUTANTS + 2 * ledger.batch), rng)
            new = ledger.unseen(np.concatenate([rows, mutants]))[len(rows) :]
            rows = np.concatenate([rows, new])
            promise = np.append(promise, self.process.promise(new))
            bonus = np.append(bonus, NOVELTY * np.log(novelty.chance(new)))
            parents = rows[np.argsort(-promise - bonus)[:10]] if len(rows) else parents
        return rows, promise, bonus

    def choose(self, rows: Array, promise: Array, bonus: Array) -> Array:
        """A batch of the candidates. The first few are picked in turn, each knowing of those before."""
        n = min(self.ledger.batch, len(rows))
        picked: list[int] = []
        for _ in range(min(n - 1, MOST_CHOSEN)):
            picked.append(int((promise + bonus).argmax()))
            self.process.believe(rows[picked[-1]])
            promise, bonus[picked[-1]] = self.process.promise(rows), -math.inf
        return rows[picked + np.argsort(-promise - bonus, kind="stable")[: n - len(picked)].tolist()]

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
    ranks = np.unique(costs, return_inverse=True)[1]
    return (ranks - ranks.mean()) / ranks.std()
