"""Quasi-Newton steps on differences: for many columns, and for a trust region that has slowed to a crawl.

The noise in the cost, which may be mere rounding, sets the length of a difference (Shi, Xie, Xuan and
Nocedal, 2022). It is measured first, as what a parabola cannot fit in a short row of points.
"""

import math
from contextlib import suppress
from functools import cache, partial

import numpy as np

from ....model.kernels.draws import Array, normals
from ..gaussian import FULL_COLUMNS
from ..trials import Part, Trials
from .aim import norm
from .curvature import Dense, Limited

SPACINGS, WIDE = (1e-7, 1e-5, 3e-4, 3e-3), 0.03  # of the points that measure the noise, and the bend
STATIONS = np.array([1.0, 1.7, 3.1, 3.6, 5.2, 6.3])  # uneven, so that rounding cannot keep step with them
UNFITTED = np.linalg.qr(np.vander(STATIONS, 3), "complete")[0][:, 3:].T  # what no parabola there can fit
SMOOTH = 1e-11  # noise under this share of the cost is no more than a float's own rounding
ROUGH = 0.03  # noise of this share of what a wide step changes leaves no slope to measure
FIRST_STEP = 0.3
LONGER = 3  # a line search starts at most this many times as far out as the last one ended
TRIES, CLOSE = 10, 0.1  # it ends after this many tries, or when the next would move it by this fraction
HOPELESS = 0.05  # give up when two steps close less than this share of the gap to the best so far


def quasi_newton(trials: Trials) -> Part[None]:
    """Descend from the best point of `trials`, unless f is too noisy, flat or failing there."""
    x, cost = trials.best_point, trials.best
    noise, bend = yield from noise_and_bend(trials, x, cost)
    trials.smooth = noise < SMOOTH * abs(cost)
    if noise < math.inf:
        curvature = (Dense if trials.d <= FULL_COLUMNS else Limited)(trials, bend, noise / (abs(cost) or 1))
        with suppress(np.linalg.LinAlgError):  # the curvature has outrun the floats, so this is the bottom
            yield from descend(trials, curvature, x, cost)


def descend(trials: Trials, curvature: Dense | Limited, x: Array, cost: float) -> Part[None]:
    moved, old_gradient = np.zeros(trials.d), np.zeros(trials.d)
    reach, gain = FIRST_STEP, math.inf
    while reach > 1e-13:
        trials.archive.describe = partial(trials.cube.summary, x, reach / LONGER / math.sqrt(trials.d))
        gradient = yield from curvature.gradient(x, cost, gain)
        trials.smooth &= bool(np.isfinite(gradient).all())
        if moved.dot(gradient - old_gradient) > 0:
            curvature.update(moved, gradient - old_gradient)
        step = curvature.newton(gradient, np.where(gradient > 0, x > trials.lo, x < trials.hi))
        step *= min(1 if curvature.known else math.inf, reach / np.sqrt(step.dot(step)))
        if not 1e-15 * abs(cost) < -(slope := float(step.dot(gradient)) * curvature.unit) < math.inf:
            return
        lower, point = yield from line_search(trials, x, cost, step, slope)
        if cost - lower <= 1e-14 * abs(cost) or gain + cost - lower < HOPELESS * (
            lower - trials.archive.best
        ):
            return
        moved, old_gradient, gain = point - x, gradient, cost - lower
        x, cost, reach = point, lower, LONGER * math.sqrt(moved.dot(moved))


def noise_and_bend(trials: Trials, x: Array, cost: float) -> Part[tuple[float, float]]:
    """The noise's sd (inf if it hides the slope), and the second derivative, along a random line."""
    line = abs(normals(trials.rng, 1, trials.d)) * np.where(trials.hi - x > x - trials.lo, 1, -1)
    line /= np.linalg.norm(line)
    near, far = yield from trials.measure(x + line * [[WIDE], [2 * WIDE]])
    bend = max(abs(far - 2 * near + cost), 0.01 * abs(far - cost)) / WIDE**2
    for spacing in SPACINGS if 0 < bend < math.inf else ():
        costs = yield from trials.measure(x + line * spacing * STATIONS[:, None])
        if len(set(costs.tolist())) > 3:
            changes = (costs - cost) / bend
            noise = max(1.5 * norm(UNFITTED.dot(changes)) / math.sqrt(len(costs)) * bend, 1e-15 * abs(cost))
            return (noise if noise < ROUGH * abs(far - cost) else math.inf), bend
    return math.inf, 1


def line_search(
    trials: Trials, x: Array, cost: float, step: Array, slope: float
) -> Part[tuple[float, Array]]:
    """The lowest cost found at x + t·step, and its point. A batch tries several t around each guess."""
    seen, t = {0.0: cost}, 1.0
    for _ in range(TRIES):
        ts = t * fan(trials.batch)
        seen.update(
            zip(ts.tolist(), (yield from trials.measure(x + ts[:, None] * step)).tolist(), strict=True)
        )
        best, t = next_guess(seen, slope)
        if t in seen or abs(t - best) < CLOSE * best:
            break
    return seen[best], trials.clip(x + best * step)


@cache
def fan(n: int) -> Array:
    return 2.0 ** (min(1.5, 6 / n) * (n // 3 - np.arange(n)))


def next_guess(seen: dict[float, float], slope: float) -> tuple[float, float]:
    """The best t so far, and the bottom of a parabola through it and its neighbours."""
    ts = sorted(seen)
    i = min(range(len(ts)), key=lambda k: seen[ts[k]])
    if i == 0 or len(ts) == 2:  # the slope at 0 stands in for a third point
        a, b, c, left = 0.0, 0.0, ts[1], slope
    else:
        a, b, c = ts[i - 1 : i + 2] if i < len(ts) - 1 else ts[-3:]
        left = (seen[b] - seen[a]) / (b - a)
    right = (seen[c] - seen[b]) / (c - b)
    t = (a + b) / 2 - left * (c - a) / (2 * (right - left)) if right > left else math.inf
    if i == 0:
        return 0, min(max(t, c / 30), c / 2)
    if i == len(ts) - 1:
        return c, min(max(t, c / 4), 5 * c)
    return b, t if a < t < c else b
