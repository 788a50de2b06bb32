"""The wide lane's Gaussian is CMA-ES, and its population doubles."""

import numpy as np
import pytest
from scipy.linalg import sqrtm

from lualike import minimize
from lualike.methods.auto.gaussian import Gaussian
from lualike.methods.auto.wide import lane
from lualike.problems import ellipsoid


class Tutorial:
    """Hansen's tutorial (arXiv:1604.00772), figure 6 and table 1, written out with whole matrices."""

    def __init__(self, mean, sigma, size):
        n = len(mean)
        self.mean, self.sigma, self.cov, self.g = mean, sigma, np.eye(n), 0
        self.p_sigma, self.p_c, self.mu = np.zeros(n), np.zeros(n), size // 2
        w = np.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
        self.eff, minus = (part.sum() ** 2 / (part**2).sum() for part in (w[: self.mu], w[self.mu :]))
        self.c_s = (self.eff + 2) / (n + self.eff + 5)
        self.d_s = 1 + 2 * max(0, np.sqrt((self.eff - 1) / (n + 1)) - 1) + self.c_s
        self.c_c = (4 + self.eff / n) / (n + 4 + 2 * self.eff / n)
        self.c_1 = 2 / ((n + 1.3) ** 2 + self.eff)
        self.c_mu = min(1 - self.c_1, 2 * (0.25 + self.eff + 1 / self.eff - 2) / ((n + 2) ** 2 + self.eff))
        alphas = (
            1 + self.c_1 / self.c_mu,
            1 + 2 * minus / (self.eff + 2),
            (1 - self.c_1 - self.c_mu) / n / self.c_mu,
        )
        self.w = np.where(w >= 0, w / w[w > 0].sum(), min(alphas) * w / -w[w < 0].sum())

    def update(self, ranked):
        n, root, self.g = len(self.mean), np.linalg.inv(sqrtm(self.cov)), self.g + 1
        y, chi = (ranked - self.mean) / self.sigma, np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
        y_w = self.w[: self.mu] @ y[: self.mu]
        self.mean = self.mean + self.sigma * y_w
        self.p_sigma = (1 - self.c_s) * self.p_sigma + np.sqrt(
            self.c_s * (2 - self.c_s) * self.eff
        ) * root @ y_w
        length = np.linalg.norm(self.p_sigma)
        self.sigma *= np.exp(self.c_s / self.d_s * (length / chi - 1))
        h = length / np.sqrt(1 - (1 - self.c_s) ** (2 * self.g)) < (1.4 + 2 / (n + 1)) * chi
        self.p_c = (1 - self.c_c) * self.p_c + h * np.sqrt(self.c_c * (2 - self.c_c) * self.eff) * y_w
        w = np.where(self.w >= 0, self.w, self.w * n / ((y @ root) ** 2).sum(axis=1))
        kept = 1 + self.c_1 * (1 - h) * self.c_c * (2 - self.c_c) - self.c_1 - self.c_mu * self.w.sum()
        self.cov = kept * self.cov + self.c_1 * np.outer(self.p_c, self.p_c) + self.c_mu * (w * y.T) @ y


@pytest.mark.parametrize(("size", "f"), [(9, ellipsoid), (24, lambda x: x[:, 0])], ids=["bowl", "slope"])
def test_the_update_is_the_tutorials(size, f):
    ours, theirs, rng = (
        Gaussian(np.ones(5), 0.3, size),
        Tutorial(np.ones(5), 0.3, size),
        np.random.default_rng(0),
    )
    ours.lag = 1  # the tutorial finds the axes anew in each generation
    for _ in range(12):
        z = rng.uniform(-1.5, 1.5, (size, 5))  # never so far out that it is shortened
        points = ours.mean + ours.sigma * (z * ours.lengths) @ ours.axes.T
        ranked = points[f(points).argsort()]
        ours.update(ranked)
        theirs.update(ranked)
        assert ours.mean == pytest.approx(theirs.mean, rel=1e-9)
        assert ours.sigma == pytest.approx(theirs.sigma, rel=1e-9)
        assert ours.cov == pytest.approx(theirs.cov, rel=1e-8)


def test_each_restart_doubles_the_population_until_a_limit(monkeypatch):
    sizes = []

    def one_generation(trials, model, screened):
        sizes.append(model.n)
        yield from trials.measure(model.sample(trials.rng))

    monkeypatch.setattr(lane, "evolve", one_generation)
    minimize(lambda x: np.sin(1e6 * x.prod(axis=1)), [(0, 1)] * 2, vectorized=True, budget=12_000, seed=0)
    assert sizes[:10] == [16, 16, 32, 48, 96, 192, 384, 768, 1536, 1536]  # 6, 12, 24... in whole batches
