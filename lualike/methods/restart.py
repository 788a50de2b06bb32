"""Restarts: when a method has converged, run it again on the whole space."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from ..data import DATA
from .protocol import Method, Steps, given


@frozen
class Restart:
    """Run `method` (a name or a method) again each time it converges. Only the first run uses the start."""

    method: str | Method

    def __attrs_post_init__(self) -> None:
        from . import lookup  # here, because that module imports this one

        object.__setattr__(self, "method", lookup(self.method))

    def __call__(self, model: DATA, rng: np.random.Generator, batch: int = 1) -> Steps:
        assert callable(self.method)
        model = given(model)
        while True:
            steps, idle = self.method(model, rng, batch), True
            try:
                step, idle = next(steps), False
                while True:
                    step = steps.send((yield step))
            except StopIteration as ended:
                if ended.value == "exhausted":
                    return "exhausted"
            if idle and model.start is None:  # a method that asks for nothing would restart for ever
                return None
            model = model.afresh()
