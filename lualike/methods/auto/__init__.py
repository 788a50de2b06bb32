"""The default method. docs/methods.md explains it; then read continuous.py or mixed.py.

It decides from the space, the batch, whether f is vectorized, and the costs it has seen. It never knows
the budget, so a longer run extends a shorter one.
"""

import numpy as np

from ...data import DATA
from ..protocol import Steps, given


def auto(model: DATA, rng: np.random.Generator, batch: int) -> Steps:
    from .continuous import continuous  # here, to keep `import lualike` quick
    from .mixed import mixed

    model = given(model)
    layout = model.layout
    return (mixed if layout.whole[layout.free].any() else continuous)(model, rng, batch)
