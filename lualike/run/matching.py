"""Which waiting trial a told point is, if it is none of them exactly, but clearly one after rounding."""

import math
from collections.abc import Sequence

import numpy as np

from ..methods.protocol import widths
from ..model.kernels.draws import Array
from ..model.space import Space

# How far rounding may have moved a cell, as a share of its column's range.
NEAR = 0.05  # at most: a dial with eleven positions
NEAR_IN_BATCH = 0.125  # at most, when a whole batch comes back in order: five positions
DIAL = 0.03  # for any number with few digits, which a dial of any step or a reading could give
FEW_DIGITS = 4
SINGLE = 1e-6  # of the cell's own size: single precision, or six digits
CLEAR = 2  # the second nearest waiting point must be this many times as far
LUCK = 0.03  # and at most this share of all points may lie as near to some waiting one


def in_turn(space: Space, asked: Array, told: Array) -> bool:
    """Whether the told rows are the first of the asked ones, in order, after rounding."""
    near = NEAR_IN_BATCH if len(told) == len(asked) > 1 else NEAR
    pairs = zip(asked, told, strict=False)
    return len(told) <= len(asked) and all(distances(space, a[None], b, near)[0] < math.inf for a, b in pairs)


def nearest(space: Space, asked: Array, told: Array) -> list[int | None]:
    """For each told row, the position of the asked row that it clearly is. None is used twice."""
    taken: list[int] = []
    found: list[int | None] = []
    for row in told:
        gaps = distances(space, asked, row, NEAR)
        gaps[taken] = math.inf
        best, second = np.sort(np.append(gaps, [math.inf] * 2))[:2]
        luck = len(asked) * min(2 * best, 1) ** np.count_nonzero(~space.layout.whole[space.layout.free])
        whole = len(told) == len(asked)  # then each has to be one of them
        clear = best < math.inf and (whole or best < SINGLE or (CLEAR * best <= second and luck <= LUCK))
        found.append(int(gaps.argmin()) if clear else None)
        taken += [int(gaps.argmin())] * bool(clear)
    return found


def distances(space: Space, asked: Array, row: Array, near: float) -> Array:
    """From each asked row, in ranges. It is +inf where rounding cannot explain the difference."""
    layout = space.layout
    if np.isnan(row).any():
        return np.full(len(asked), math.inf)
    ranges = widths(space.model)
    moved = abs(asked - row)
    shares = abs(layout.inward(asked.copy()) - layout.inward(row.copy())) / np.where(ranges > 0, ranges, 1)
    steps, digits = np.transpose([coarsest(cell) for cell in row.tolist()])
    rounded = ((moved <= steps * 0.5001) & (shares <= near)) | ((digits <= FEW_DIGITS) & (shares <= DIAL))
    explained = np.where(layout.whole, moved == 0, rounded | (moved <= SINGLE * abs(asked)))
    return np.where(explained.all(axis=1), shares.max(axis=1), math.inf)


def coarsest(cell: float) -> Sequence[float]:
    """The largest round step (1, 2, 2.5 or 5 times a power of ten) that could give a cell, and its digits."""
    if not cell:
        return math.inf, 0
    mantissa, exponent = f"{abs(cell):.11e}".split("e")
    digits = mantissa.replace(".", "").rstrip("0")
    step = next(step for step in (25, 5, 2, 1) if int(digits) % step == 0)
    return step * 10.0 ** (int(exponent) - len(digits) + 1), len(digits)
