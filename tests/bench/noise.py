"""True regret, bias and coverage on noisy problems: python tests/bench/noise.py LCBENCH_MODEL SUITE

Regret is the true mean at the answer, less the lowest. Each figure is a geometric mean, and each ratio is
taken over the seeds that the peer ran. The peers' regrets are cached: delete a file to measure it again.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from noise_peers import PEERS
from noise_suites import SUITES
from numpy.random import default_rng

from lualike import INT, REAL, SYM, Search

BUDGETS = 30, 100, 300  # evaluations a column
SEEDS = 4, 4, 4  # of a peer, at each budget, unless its suite says otherwise
FLOOR = 1e-3  # a regret below this counts as this, so that no lucky hit rules a geometric mean
CACHE = Path(__file__).parent / "peers"


def ours(problem, seed, budgets=BUDGETS):
    """For each budget: the regret, the error of `fun` in noise sds, and whether 2 stderr cover it."""

    def f(cells):
        return dict(zip(["cost", "excess"], np.ravel(problem.draw(problem.point(cells), rng)), strict=False))

    steps = [
        SYM(list(range(n))) if j < problem.symbols else INT(0, n - 1) for j, n in enumerate(problem.levels)
    ]
    space, rng, found = steps + [REAL(0, 1)] * (problem.d - len(steps)), default_rng([seed, 1]), []
    search = Search(space, seed=seed, goal="cost", constraints=problem.excess and {"excess": (None, 0)})
    for budget in budgets:
        result = search.run(f, budget=budget * problem.d)
        mean, sd = problem.truth(x := problem.point(result.x))
        found.append(
            [problem.regret(x), (result.fun - mean) / sd, abs(result.fun - mean) <= 2 * result.stderr]
        )
    return found


def peer_regrets(name, problems, b, seeds):
    """An array of (problem, seed), at BUDGETS[b]."""
    path = CACHE / f"noise-{name.lower().replace(' ', '-')}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    for title, make in problems.items():
        regrets = known.setdefault(title, [[] for _ in BUDGETS])[b]
        for seed in range(len(regrets), seeds):
            problem = make(seed)
            x = PEERS[name](problem, default_rng([seed, 1]), BUDGETS[b] * problem.d, seed)
            regrets.append(float(f"{problem.regret(np.asarray(x)):.4g}"))
            path.write_text(json.dumps(known) + "\n")
    return np.array([known[title][b] for title in problems])


def logs(regrets):
    return np.log(np.maximum(regrets, FLOOR))


def compare(problems, seeds, regrets):
    """`regrets` is an array of (problem, seed, budget)."""
    print("our regret over the peer's, its standard error as a factor, and the problems that the peer wins")
    for b, budget in enumerate(BUDGETS[: regrets.shape[2]]):
        leads = []  # for each peer and problem
        for name in PEERS:
            peer = logs(peer_regrets(name, problems, b, seeds.get(name, SEEDS)[b]))
            if n := min(peer.shape[1], regrets.shape[1]):
                gaps = logs(regrets[:, :n, b]) - peer[:, :n]
                leads.append(gaps.mean(axis=1))
                ratio, error = np.exp([gaps.mean(), gaps.std(ddof=1) / gaps.size**0.5])
                wins = "; ".join(title for title, lead in zip(problems, leads[-1], strict=True) if lead > 0)
                print(f"{budget:4}d {name:14}{ratio:5.2f} x{error:.2f}  {wins}")
        print(f"{budget:4}d {'best on each':14}{np.exp(np.max(leads, axis=0).mean()):5.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lcbench", type=Path)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--seeds", type=int, default=8)
    options = parser.parse_args()
    suite, seeds = SUITES[options.suite]
    problems = suite(options.lcbench)
    runs = np.array([[ours(make(seed), seed) for seed in range(options.seeds)] for make in problems.values()])
    print(f"{'regret at':32}", *(f"{budget:7}d" for budget in BUDGETS))
    for title, regrets in zip(problems, np.exp(logs(runs[..., 0]).mean(axis=1)), strict=True):
        print(f"{title:32}", *(f"{regret:8.3f}" for regret in regrets))
    print(f"{'all':32}", *(f"{regret:8.3f}" for regret in np.exp(logs(runs[..., 0]).mean(axis=(0, 1)))))
    if not np.isnan(runs).any():  # bbob-noisy does not give the means, and a third of them are infinite
        for k, title in (1, "mean error of fun, in sds"), (2, "share within 2 stderr"):
            print(f"{title:32}", *(f"{mean:8.2f}" for mean in runs[..., k].mean(axis=(0, 1))))
    compare(problems, seeds, runs[..., 0])


if __name__ == "__main__":
    main()
