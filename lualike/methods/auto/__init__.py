"""The default method."""

import numpy as np

from ...data import DATA
from ..cem import CEM
from ..protocol import Steps
from ..restart import Restart


def auto(model: DATA, rng: np.random.Generator, batch: int) -> Steps:
    return Restart(CEM())(model, rng, batch)
