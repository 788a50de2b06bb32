"""A model of f that says which columns it needs: the default method's Gaussian process, pruned.

A column stays in the model only if the data are far less likely without it, and worse predicted. That is
what tells a column that f reads from one that merely settled down while the search converged.
"""

import copy
import math

import numpy as np

from ..data import DATA
from ..methods.auto.cube import Cube
from ..methods.auto.guide.features import Features
from ..methods.auto.guide.gaussian_process import GaussianProcess
from ..model.kernels.draws import Array
from ..model.kernels.layout import Mask
from ..model.kernels.packed import pack

EVIDENCE = 6  # in nats of likelihood: what a column must add to stay in the model
# And by how many standard errors it must improve the predictions of unseen points. Without this test, a
# column that f never reads would sometimes stay, to help the smooth model over a cliff in f.
ERRORS = 1.5
HOPELESS = 60  # a column whose loss costs this many nats has shown its worth without a refit
# Steps up the marginal likelihood: at first, and once a column has been left out. Where most points crowd
# round the best, more overfit: of 40 runs, 37 find every column with 20 steps, 35 with 40, and 34 with 100.
STEPS, REFIT_STEPS = 20, 10


class Relevance:
    def __init__(self, space: DATA, rows: Array, values: Array) -> None:
        self.features = Features(Cube(pack(space)))
        self.x, self.values = self.features(rows), (values - values.mean()) / values.std()
        self.kept, self.process = np.ones(rows.shape[1], bool), GaussianProcess(self.features)
        self.process = self.refitted(self.kept, STEPS)

    def refitted(self, kept: Mask, steps: int = 1) -> GaussianProcess:
        """A copy of the process that sees only these columns."""
        process = copy.deepcopy(self.process, {id(self.features): self.features})
        process.fit(self.x * kept[self.features.owners], self.values, steps)
        return process

    def explained(self) -> float:
        """The share of the values' variance that the model predicts in points that it has not seen."""
        return 1 - float(np.mean(misses(self.process) ** 2))

    def prune(self) -> None:
        """Drop each column that the model can do without, the least missed first."""
        all_but_one = ~np.eye(len(self.kept), dtype=bool)
        for others in sorted(all_but_one, key=lambda kept: surprise(self.refitted(kept))):
            kept, before = self.kept & others, surprise(self.process)
            if EVIDENCE < surprise(process := self.refitted(kept)) - before < HOPELESS:
                process = self.refitted(kept, REFIT_STEPS)
            worse = misses(process) - misses(self.process)
            clearly_worse = worse.mean() > ERRORS * worse.std() / math.sqrt(len(worse))
            if not (clearly_worse and surprise(process) - before > EVIDENCE):
                self.kept, self.process = kept, process

    def predict(self, rows: Array) -> Array:
        return self.process.predict(self.features(rows) * self.kept[self.features.owners])[0]


def surprise(process: GaussianProcess) -> float:
    """Minus the log marginal likelihood (Rasmussen and Williams, equation 5.8), less a constant."""
    return float(process.whitened @ process.whitened / 2 - np.log(process.factor.diagonal()).sum())


def misses(process: GaussianProcess) -> Array:
    """How far each value lies from its prediction by all the other points (their 5.12)."""
    return np.asarray(abs(process.whitened @ process.factor) / (process.factor**2).sum(axis=0))
