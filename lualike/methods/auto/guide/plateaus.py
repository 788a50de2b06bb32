"""Plateaus: the chance that a row will not just repeat an outcome that has been seen.

Where one option switches others off, many rows cost exactly the same, and a smooth model keeps going back to
them. Here each changed column moves the outcome with a chance of its own, whatever the rest do (a noisy OR).
"""

import numpy as np

from ....model.kernels.draws import Array

NEAR = 3  # untied rows that differ in more columns than this say little about any one of them
ROUNDS = 5  # of expectation-maximisation
PRIOR_MOVES, PRIOR_TIES = 1, 0.1  # made-up counts, so that a column is taken to matter until it ties


def silences(rows: Array, outcomes: Array) -> Array | None:
    """For each column, the log of the chance that changing it changes nothing. None if no outcomes tie."""
    if len(set(outcomes[:, 0].tolist())) == len(rows):
        return None
    tied = (outcomes[:, None] == outcomes).all(axis=2)
    if np.count_nonzero(tied) == len(rows):
        return None
    differ = differences(rows, rows)
    a, b = np.triu(tied | (differ.sum(axis=0, dtype=np.uint8) <= NEAR), 1).nonzero()
    changed, moved = differ[:, a, b].astype(float), ~tied[a, b]
    p, trials = np.full(len(differ), 0.7), changed.sum(axis=1) + PRIOR_MOVES + PRIOR_TIES
    for _ in range(ROUNDS):
        blame = moved / np.maximum(-np.expm1(np.log1p(-p).dot(changed)), 1e-9)
        p = (p * changed.dot(blame) + PRIOR_MOVES) / trials
    return np.asarray(np.log1p(-p))


def log_novelty(silence: Array, seen: Array, rows: Array) -> Array:
    """The log of the chance that each row's outcome differs from that of the seen row it most resembles."""
    differ = differences(seen, rows).reshape(len(silence), -1).astype(np.float32)
    log_tie = silence.astype(np.float32).dot(differ).reshape(len(seen), -1).max(axis=0)
    return np.asarray(np.log1p(-0.999 * np.exp(log_tie, dtype=float)))


def differences(a: Array, b: Array) -> np.ndarray:
    """An array of (column, row of a, row of b)."""
    return np.asarray(a.T.copy()[:, :, None] != b.T.copy()[:, None])
