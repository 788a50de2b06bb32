"""Random search: sample the model and never learn. It is the baseline that a method has to beat."""

from __future__ import annotations

import numpy as np

from ..data import DATA
from ..model.verbs import samples
from .protocol import Steps, round_up


def random_search(model: DATA, rng: np.random.Generator, batch: int) -> Steps:
    n = round_up(100, batch)
    while True:
        yield samples(model, n, rng), model
