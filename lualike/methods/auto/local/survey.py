"""Whether a cost on many columns is too rugged for a descent, judged along three long lines."""

import numpy as np

from ....model.kernels.draws import normals
from ..cube import SPREAD
from ..trials import Part, Trials

STATIONS = np.linspace(-1.5, 1.5, 12)[:, None]  # along a line, in sds
TURNS = 3  # that make a cost rugged, beyond the one that a bowl has on each line


def survey(trials: Trials) -> Part[None]:
    turns = 0
    for line in normals(trials.rng, 3, trials.d) * SPREAD:
        rises = np.diff((yield from trials.measure(line * STATIONS)))
        turns += max(int(np.count_nonzero(np.diff(np.sign(rises[abs(rises) > 0])))) - 1, 0)
        if turns >= TURNS:
            trials.rugged = True
            return
