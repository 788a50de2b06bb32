"""Three lessons of the tutorial, as `lualike demo` runs them.

Each prints its numbers. Given a path it also saves its picture: a .png is still, and a .gif is animated.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import DATA, NUM
from ..methods import CEM
from ..model.tsallis import q_weights
from ..model.weights import top
from ..plot import animate, generations, landscape, save, shaker, trace
from ..plot.canvas import pyplot
from ..problems import DECOY_MINIMUM, DECOY_TRAP, decoy, rosenbrock
from ..run.optimize import minimize
from .files import check_output

DECOY_START, DECOY_STEPS, DECOY_SEEDS = [NUM(-2, 2.3), NUM(-2, 2.3)], 48, 200


def two_wells(x: Any) -> float:
    """A deep well near 2 and a shallower one near -2."""
    return -math.exp(-((x[0] - 2) ** 2)) - 0.8 * math.exp(-((x[0] + 2) ** 2))


def cem(plot: str | None = None) -> None:
    check_ready(plot)
    print("Minimise -exp(-(x-2)^2) - 0.8 exp(-(x+2)^2), whose minimum is -1 at x = 2.")
    print("From NUM(-6, 10), each generation samples 100 points and refits to the best 10.\n")
    run = trace(two_wells, [NUM(-6, 10)], method=CEM(100, top(10), alpha=1), steps=8, seed=0)
    print(f"{'generation':>10} {'mu':>9} {'sd':>9} {'best f':>9}")
    for k, step in enumerate(run.steps):
        [x] = step.model.cols
        print(f"{k:10} {x.mu:9.4f} {x.sd:9.2g} {step.values.min():9.4f}")
    draw(
        plot,
        lambda k: generations(run, steps=None if k is None else [k], window=(-12, 8)),
        range(len(run.steps)),
    )


def q_cem(q: float) -> CEM:
    return CEM(120, q_weights(q, temperature=0.5), alpha=1, min_spread=4e-4)  # a floor near 1e-3


def in_deep_well(model: DATA) -> bool:
    return math.dist([col.mu for col in model.cols], DECOY_MINIMUM) < 1


def escapes(q: float) -> NDArray[np.bool]:
    """Print how often this q gets past the decoy. Returns, for each seed, whether the model settled there."""
    search = partial(minimize, decoy, DECOY_START, method=q_cem(q), budget=120 * DECOY_STEPS, vectorized=True)
    results = [search(seed=seed) for seed in range(DECOY_SEEDS)]
    found = np.mean([result.fun < -2.23 for result in results])
    settled = np.array([in_deep_well(result.model) for result in results])
    print(f"q = {q:<3} found a deeper point {found:.0%}, settled there {settled.mean():.0%}")
    return settled


def decoy_lesson(plot: str | None = None) -> None:
    check_ready(plot)
    print("The decoy landscape has its minimum, -2.6261, at (1.761, 1.761), and a decoy, -2.2268, at")
    print(f"(-2.050, -0.929). CEM starts near the decoy, and runs {DECOY_STEPS} generations of 120.\n")
    print(f"Over {DECOY_SEEDS} seeds (each share is good to about {100 / DECOY_SEEDS**0.5:.0f} points):")
    light, _, heavy = escapes(1), escapes(1.5), escapes(2.5)
    helped, hurt = np.flatnonzero(heavy & ~light), np.flatnonzero(light & ~heavy)
    print(f"\nOn {len(helped)} seeds q = 2.5 escapes and q = 1 is trapped. On {len(hurt)} it is the reverse.")
    print(f"The first of the {len(helped)} is seed {helped[0]}:")
    record = partial(trace, decoy, DECOY_START, steps=DECOY_STEPS, seed=int(helped[0]), vectorized=True)
    runs = {f"q = {q}": record(method=q_cem(q)) for q in (1, 2.5)}
    for label, run in runs.items():
        x, y = end = run.centre(run.steps[-1])
        print(f"{label:<7} ends at ({x:.2f}, {y:.2f}), where f is {decoy(end):.3f}")
    view: Any = {"window": [(-5, 5)] * 2, "marks": {"minimum": DECOY_MINIMUM, "decoy": DECOY_TRAP}}
    arrived = [in_deep_well(step.model) for step in runs["q = 2.5"].steps]
    frames = [k for k in range(len(arrived)) if k < 8 or (k < 24 and k % 2) or k % 8 == 7]
    caveat = f"One chosen seed. Of {DECOY_SEEDS}, {len(helped)} go this way and {len(hurt)} the other way."

    def picture(k: int | None) -> Any:
        figure = landscape(runs, step=arrived.index(True) if k is None else k, **view)
        figure.suptitle(caveat)
        return figure

    draw(plot, picture, frames)


def ras(plot: str | None = None) -> None:
    check_ready(plot)
    print("Minimise Rosenbrock's valley on [-5, 10]^2, whose minimum is 0 at (1, 1), with RAS from (-3, -3).")
    print("The box's length and width are the singular values of its basis.\n")
    run = trace(rosenbrock, [(-5, 10)] * 2, method="ras", start=[-3, -3], steps=1501, seed=0)
    print(f"{'evaluation':>10} {'x[0]':>8} {'x[1]':>8} {'f':>10} {'length':>9} {'width':>9}")
    for k in (k for k in (1, 10, 30, 100, 300, 600, 1000, 1500) if k < len(run.steps)):
        box = run.steps[k].model
        (x, y), (length, width) = box.centre, np.linalg.svd(box.basis, compute_uv=False)
        print(f"{k:10} {x:8.4f} {y:8.4f} {rosenbrock(box.centre):10.3g} {length:9.2g} {width:9.2g}")
    view: Any = {"window": [(-5, 5)] * 2, "marks": {"minimum": (1, 1)}}
    frames = np.unique(np.geomspace(1, len(run.steps) - 1, 16).astype(int)).tolist()
    draw(plot, lambda k: shaker(run, step=400 if k is None else k, **view), frames)


def check_ready(path: str | None) -> None:
    """Refuse before the lesson runs, not after."""
    if path is not None:
        if Path(path).suffix.lower() not in (".png", ".gif"):
            raise ValueError(f"a lesson's picture must be a .png or .gif file, got {path!r}")
        check_output("--plot", path)
        pyplot()


def draw(path: str | None, picture: Callable[[int | None], Any], frames: Iterable[int]) -> None:
    """`picture(k)` is frame k of the animation, and `picture(None)` the still."""
    if path is None:
        return
    if Path(path).suffix.lower() == ".gif":
        animate(picture, frames, path)
    else:
        save(picture(None), path)


LESSONS: dict[str, Callable[[str | None], None]] = {"cem": cem, "decoy": decoy_lesson, "ras": ras}
