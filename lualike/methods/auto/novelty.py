"""Plateaus: the chance that a row will not just repeat a cost that has been seen.

Where one option switches others off, many rows cost exactly the same, and a smooth model keeps returning to
them. Here each changed column moves the cost with a chance of its own, independently of the rest (a noisy OR).
"""

import numpy as np

from ...draws import Array

NEAR = 4  # untied rows that differ in more columns than this say little about any one of them
ROUNDS = 5  # of expectation-maximisation
PRIOR_MOVES, PRIOR_TIES = 1, 0.05  # made-up counts, so that a column is taken to matter until it ties


class Novelty:
    def __init__(self, rows: Array, costs: Array) -> None:
        self.rows = rows
        self.silence: Array | None = None  # the log of the chance that changing a column changes nothing
        tied = costs[:, None] == costs
        if tied.sum() == len(costs):
            return
        differ = rows[:, None] != rows
        pairs = np.triu((differ.sum(axis=2) <= NEAR) | tied, 1)
        changed, moved = differ[pairs].astype(float), ~tied[pairs]
        p = np.full(rows.shape[1], 0.7)
        for _ in range(ROUNDS):
            blame = moved / np.maximum(-np.expm1(changed.dot(np.log1p(-p))), 1e-9)
            p = (p * blame.dot(changed) + PRIOR_MOVES) / (changed.sum(axis=0) + PRIOR_MOVES + PRIOR_TIES)
        self.silence = np.log1p(-p)

    def chance(self, rows: Array) -> Array:
        """That each row's cost differs from that of the seen row it most resembles."""
        if self.silence is None:
            return np.ones(len(rows))
        return 1 - 0.999 * np.exp(((rows[:, None] != self.rows) @ self.silence).max(axis=1))
