"""How far to trust the models, judged by what their steps have gained."""

import math

POOR, GOOD, CLOSE = 0.1, 0.7, 0.3  # shares of the promised gain; and how near to all of it is as promised
GROW, ROOMY = 2.5, 100  # the least radius after a good step, and the most after a gain, in its lengths
# After a poor step the radius shrinks by this, to the power of the points near by for each column. If few
# are near, the fault lies with the sample and not with the radius.
SHRINK, FEWEST, MOST = 0.7, 0.1, 1.5
FAILED = 0.93  # the same after a failure, which also moves the wall
TIED, TIES = 1.3, 2  # after a tie, as on a rounded cost; and how many a column it bears without a gain
STILL, STILLS = 0.3, 4  # the same when the models see no gain; and how many such fits in a row end a descent
# The doubt is the variance of a point's own error in a fit. It rises after a poor step and falls after an
# exact one, so that a rippled or rounded cost is smoothed.
DOUBTS, RISE, FALL = (1e-8, 1e-3), 3, 0.1
PATIENCE, IN_DOUBT = 7, 1e-4  # a descent crawls after this many steps a column that failed or were in doubt
LEAST_PATIENCE = 80  # with few columns the models do better than any other means, so it gets longer
FEW, WEARY = 7, 0.7  # with more columns than this, any other step counts as part of one


class Trust:
    def __init__(self, d: int) -> None:
        self.d, self.doubt = d, 10 * DOUBTS[0]
        self.stills = self.failures = self.ties = 0
        self.gaining = False  # whether the last step gained a fair share of its promise
        self.refresh()

    def refresh(self) -> None:
        self.patience: float = max(PATIENCE * (self.d + 1), LEAST_PATIENCE)

    def after(self, share: float, length: float, near: int) -> float:
        """The next radius, after a step that gained this share of its promise. Lengths are in radii."""
        self.gaining = share > POOR
        if share == -math.inf:
            return self.failed()
        self.doubt *= RISE if share < POOR else FALL if abs(share - 1) < CLOSE else 1
        self.doubt = min(max(self.doubt, DOUBTS[0]), DOUBTS[1])
        self.patience -= max(self.doubt > IN_DOUBT, WEARY * (self.d > FEW))
        self.ties = self.ties + 1 if share == 0 else 0 if self.gaining else self.ties
        if share == 0 and self.ties <= TIES * self.d:
            return TIED
        if not self.gaining:
            return math.pow(SHRINK, min(max(near / self.d, FEWEST), MOST))
        self.stills = 0
        return max(min(max(ROOMY * length, STILL), 1), length * (GROW if share > GOOD else 1))

    def failed(self) -> float:
        self.patience, self.failures = self.patience - 1, self.failures + 1
        return FAILED

    def still(self) -> float:
        self.stills, self.gaining = self.stills + 1, False
        return STILL

    @property
    def spent(self) -> bool:
        return self.stills > STILLS
