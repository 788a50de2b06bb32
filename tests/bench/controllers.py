"""Many rugged columns, against pycma: python tests/bench/controllers.py [--messy] [task ...]

A network with one tanh layer steers a simulated machine from a few starting states. Its weights are
NUM(0, 0.5). A cell is the seeds solved, and the median evaluations that they took, with a miss as the budget.
"""

import contextlib
import sys
import warnings
from pathlib import Path

import numpy as np

from lualike import NUM, REAL, Search

CACHE = Path(__file__).parent / "peers"
SEEDS, BUDGET = range(16), 5000


def network(weights, inputs):
    """`weights` has a row for each controller. The network maps (controller, state, input) to a push."""
    hidden = weights.shape[1] // (inputs + 2)
    first = weights[:, : hidden * inputs].reshape(-1, inputs, hidden)
    bias, last = weights[:, None, -2 * hidden : -hidden], weights[:, -hidden:, None]
    return lambda *cells: np.tanh(np.tanh(np.stack(cells, -1) @ first + bias) @ last)[..., 0]


def pendulum(weights):
    """Swing up a pendulum that is too heavy to lift at once, and hold it there."""
    push, cost = network(weights, 3), 0
    angle, speed = np.tile([3.0, -2.2, 1.6], (len(weights), 1)), np.zeros((len(weights), 3))
    for _ in range(50):
        cos, sin = np.cos(angle), np.sin(angle)
        speed = np.clip(speed + 0.1 * (15 * sin + 6 * push(cos, sin, speed / 4)), -8, 8)
        angle = angle + 0.1 * speed
        cost = cost + 1 - cos
    return cost.mean(axis=1) / 50


def cart(weights):
    """Swing up a pole on a cart, and keep the cart near the middle."""
    push, cost = network(weights, 5), 0
    angle = np.tile([3.0, -2.6], (len(weights), 1))
    spin, place, speed = np.zeros((3, len(weights), 2))
    for _ in range(50):
        cos, sin = np.cos(angle), np.sin(angle)
        force = 8 * push(cos, sin, spin / 4, place / 2, speed / 3)
        spin, speed = spin + 0.08 * (10 * sin - force * cos), speed + 0.08 * force
        angle, place = angle + 0.08 * spin, place + 0.08 * speed
        cost = cost + 1 - cos + 0.1 * np.minimum(place**2, 9)
    return cost.mean(axis=1) / 50


def turned(d, formula):
    """A formula whose origin is at a random place, and whose columns interact."""
    rng = np.random.default_rng(d)
    centre, axes = rng.normal(0, 0.5, d), np.linalg.qr(rng.normal(size=(d, d)))[0]
    return lambda rows: formula((rows - centre) @ axes)


def schaffer(z):
    pairs = 10 * np.hypot(z[:, 1:], z[:, :-1])
    return (np.sqrt(pairs) * (1 + np.sin(50 * pairs**0.2) ** 2)).mean(axis=1)


def boat(weights):
    """Steer a boat across a current to a buoy, round an island that stops it."""
    push, cost = network(weights, 4), 0
    x, y, course = (
        np.tile(cells, (len(weights), 1)) for cells in ([-3.0, -3, -1], [0.5, -2, 3], [0.0, 2, 3])
    )
    for _ in range(40):
        cos, sin = np.cos(course), np.sin(course)
        course = course + 0.5 * push(x / 3, y / 3, cos, sin)
        ahead = x + 0.3 * cos, y + 0.3 * sin + 0.1 * np.cos(x)
        x, y = np.where(np.hypot(*ahead) > 1.2, ahead, (x, y))
        cost = cost + np.minimum(np.hypot(x - 3, y), 6)
    return cost.mean(axis=1) / 40


def levy(z):
    w = 1 + 2 * z
    return ((w - 1) ** 2 * (1 + 10 * np.sin(np.pi * w + 1) ** 2)).mean(axis=1)


def misfits(z):
    """A count, so it is all plateaus and steps."""
    return (abs(z)[:, :, None] > np.linspace(0.05, 1.5, 30)).sum(axis=(1, 2)).astype(float)


# The function, its columns, and the cost that counts as solved. "auto" was tuned on the first.
TASKS = {
    "pendulum-100": (pendulum, 100, 0.78),
    "pendulum-50": (pendulum, 50, 0.78),
    "cart-98": (cart, 98, 0.9),
    "cart-196": (cart, 196, 0.9),
    "boat-72": (boat, 72, 2.75),
    "levy-150": (turned(150, levy), 150, 2.0),
    "schaffer-80": (turned(80, schaffer), 80, 2.0),
    "steps-200": (turned(200, misfits), 200, 600),
}


class Finished(Exception):
    """It is solved, or the budget is spent."""


def ours(spoil=lambda rows, costs: costs, decades=0, width=None):
    """Whole batches are simulated at once only to save time: the search does not know."""

    def solve(f, d, seed):
        scales = np.logspace(-decades, decades, d)
        space = [REAL(-width, width) if width else NUM(0, 0.5 * scale) for scale in scales.tolist()]
        search = Search(space, seed=seed, start=np.zeros(d) if width else None, keep_history=False)
        while points := search.ask():
            search.tell(points, f(np.array(points) / scales, spoil))

    return solve


FORMS = {
    "six digits": ours(lambda rows, costs: np.array([float(f"{cost:.6g}") for cost in costs])),
    "float32": ours(lambda rows, costs: costs.astype(np.float32).astype(float)),
    "a failing region": ours(lambda rows, costs: np.where(rows.mean(axis=1) > 0.07, np.inf, costs)),
    "scales from 1e-6 to 1e6": ours(decades=6),
    "bounds a million times too wide": ours(width=1e6),
}


def pycma(diagonal):
    def solve(f, d, seed):
        warnings.simplefilter("ignore")
        import cma

        for again in range(9):
            options = {"seed": 1 + seed + 100 * again, "verbose": -9, "CMA_diagonal": diagonal}
            search = cma.CMAEvolutionStrategy(np.zeros(d), 0.5, options | {"popsize_factor": 2**again})
            while not search.stop():
                search.tell(points := search.ask(), f(np.array(points)).tolist())

    return solve


def needed(solve, task, seed):
    (simulate, d, target), costs = TASKS[task], []

    def f(weights, spoil=lambda rows, costs: costs):
        costs.extend(found := spoil(weights, simulate(weights)))
        if found.min() <= target or len(costs) >= BUDGET:
            raise Finished
        return found

    with contextlib.suppress(Finished):
        solve(f, d, seed)
    return min(1 + np.append(np.flatnonzero(np.array(costs) <= target), BUDGET)[0], BUDGET + 1)


def peer(task, diagonal):
    """Delete a file to measure it again."""
    path = CACHE / f"controllers-{task}-{'diagonal' if diagonal else 'full'}.npz"
    if not path.exists():
        np.savez_compressed(path, [needed(pycma(diagonal), task, seed) for seed in SEEDS])
    return np.load(path)["arr_0"]


def main(tasks):
    print("| task | lualike | pycma, diagonal | pycma, full |")
    for task in tasks:
        runs = np.array([needed(ours(), task, seed) for seed in SEEDS]), peer(task, True), peer(task, False)
        cells = (f"{np.sum(run <= BUDGET)} of {len(run)}, {np.median(run):.0f}" for run in runs)
        print(f"| {task} | {' | '.join(cells)} |", flush=True)


def messy(tasks):
    """How many times the clean run's evaluations each form needs, as a geometric mean."""

    def typical(solve):
        return np.exp(np.log([needed(solve, task, seed) for task in tasks for seed in SEEDS[:6]]).mean())

    clean = typical(ours())
    for name, solve in FORMS.items():
        print(f"| {name} | {typical(solve) / clean:.2f} |", flush=True)


if __name__ == "__main__":
    (messy if "--messy" in sys.argv else main)([name for name in sys.argv[1:] if name in TASKS] or TASKS)
