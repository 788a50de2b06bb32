"""One local search: probes, a descent, and a second try by other means if that descent stalls."""

import math
from collections.abc import Iterator

import numpy as np

from ....model.kernels.draws import Array
from ...protocol import Measured
from ..archive import Archive
from ..gaussian import FULL_COLUMNS
from ..trials import Part, Trials
from .aim import norm
from .descent import Descent
from .probes import probe
from .quasi_newton import quasi_newton
from .survey import survey
from .walls import fence

Stage = Part[object] | Descent

STEP = 0.17  # a first step, in ranges. It varies a little, so that none lands on a round number by luck
SHORT = 0.1  # a probe of residuals, in first steps. Their slopes alone give the bowl, so must be accurate
KNOWN = 2  # first steps within which earlier evaluations can stand in for probes
TINY = 1e-3  # a start's cell that is under this share of its range may mean a tiny scale
MODELLED_COLUMNS = 100  # the most for a trust region, if there are limits or residuals to model
HASTY = 20  # evaluations a column, after which a new search tries differences first: they take less thought
# A descent's patience is multiplied by these: with a vectorized f, when hasty, and with several workers.
CHEAP, LATER, PARALLEL = 0.15, 0.4, 3
LAST = 4  # its patience a column when hasty, after differences have gained nothing either


def stages(trials: Trials, scale: float, since: int) -> Iterator[Stage]:
    """Search from the base row. Each stage is run to its end before the next is asked for."""
    if trials.best == math.inf:
        yield trials.measure(trials.best_point[None])
    if trials.best == math.inf or not trials.d:
        return
    archive, brief = trials.archive, trials.archive.brief
    if trials.d > (FULL_COLUMNS if archive.plain else MODELLED_COLUMNS):
        yield survey(trials)
        yield quasi_newton(trials)
        return
    # In a mixed space, each change of an integer or a symbol would begin the differences anew.
    late = not archive.layout.discrete and archive.count > HASTY * (trials.d + 1)
    hasty = archive.plain and not brief.allowed and (brief.cheap or late)
    if hasty:
        yield quasi_newton(trials)
    if not trials.smooth:
        yield from modelled(trials, scale, since, hasty)


def modelled(trials: Trials, scale: float, since: int, hasty: bool) -> Iterator[Stage]:
    archive, steps = trials.archive, STEP * scale * trials.rng.uniform(0.85, 1.15, trials.d)
    yield prepare(trials, steps, STEP * scale, since)
    if not since and trials.holds(archive.best_row):
        trials.note(trials.cube.points(archive.best_row[None])[0], archive.best)
    descent = Descent(trials, abs(steps), since)
    descent.trust.patience *= (
        CHEAP if archive.brief.cheap else LATER if hasty else PARALLEL if trials.batch > 1 else 1
    )
    yield descent
    if descent.trust.failures > trials.d and not archive.brief.allowed:
        yield from along_walls(descent, since)
    elif not descent.ended:
        before = trials.best_point
        if archive.plain:
            yield quasi_newton(trials)
        if norm(descent.region.inverse.dot(trials.best_point - before)) <= 1:
            descent.trust.patience = LAST * (trials.d + 1) if hasty else math.inf
            yield descent


def prepare(trials: Trials, steps: Array, usual: float, since: int) -> Part[None]:
    """Probe, unless earlier evaluations will do. Changes the first steps in place, to suit either."""
    if (gap := neighbourhood(trials, since)) < KNOWN * STEP:
        steps *= min(gap / STEP, 1)
        return
    share = 1 if trials.archive.scores_at(slice(0)).residuals is None else SHORT
    steps *= share
    yield from probe(trials, shortened(trials, steps), usual * share, twice=trials.archive.plain)
    steps /= share


def along_walls(descent: Descent, since: int) -> Iterator[Stage]:
    """Descend within the walls that cross single columns, if there are any, and then go on as before."""
    trials = descent.trials
    ends = trials.lo.copy(), trials.hi.copy()
    yield fence(trials, descent.downhill())
    if (ends[0] != trials.lo).any() or (ends[1] != trials.hi).any():
        yield Descent(trials, descent.region.extents, since)
    trials.lo, trials.hi = ends
    descent.trust.refresh()
    yield descent


def shortened(trials: Trials, steps: Array) -> Array:
    """In place. From a start, a quantity that cannot be negative steps by at most its own size.

    So does any tiny cell. A probe that proves too short grows again.
    """
    cube = trials.cube
    if (trials.archive.brief.starts == trials.base).all(axis=1).any():
        sizes = abs(cube.centre) / cube.width
        positive = (cube.layout.lo[cube.columns] >= 0) & ~np.isin(cube.columns, cube.layout.logs)
        steps *= np.where(
            cube.bounded & (sizes > 0) & (positive | (sizes < TINY)), np.minimum(sizes / STEP, 1), 1
        )
    return steps


def neighbourhood(trials: Trials, since: int) -> float:
    """The distance within which two rows a column have worked lately."""
    archive, enough = trials.archive, 2 * trials.d
    at = slice(max(archive.size - min(archive.count - since, 20 * enough), 0), archive.size)
    rows = archive.rows[at][archive.costs[at] < math.inf]
    points = trials.cube.points(rows[(rows == trials.base)[:, trials.others].all(axis=1)])
    if len(points) <= enough:
        return math.inf
    return math.sqrt(np.sort(np.vecdot(points, points))[enough]) or math.inf


def polish(archive: Archive, row: Array, cost: float) -> Part[Measured]:
    """One local search on a row's reals, a batch at a time."""
    trials = Trials(archive, row, cost)
    for stage in stages(trials, 1, 0):
        if isinstance(stage, Descent):
            while len(rows := stage.propose(None)):
                yield rows, None
        else:
            yield from stage
    return (trials.rows(trials.best_point[None])[0], trials.best) if trials.best < cost else (row, cost)
