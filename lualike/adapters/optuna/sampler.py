"""Optuna's sampler interface."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from ...model import checks
from .follower import Follower
from .parameters import drawn, middle, nearest

MOST_STUDIES = 8  # that one sampler keeps up with. It reads any other again from its storage


class Sampler(BaseSampler):
    """lualike's default method, "auto", for an Optuna study. All that it knows comes from the study.

    seed: any int. Each trial's number is mixed in, so several processes may be given the same one.
    """

    def __init__(self, *, seed: int | None = None) -> None:
        if not hasattr(FrozenTrial, "constraints"):
            raise ImportError("the sampler needs Optuna 5 or later: run pip install --upgrade optuna")
        self.seed = checks.seed(seed)
        self._followers: dict[str, Follower] = {}
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_followers", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _followers={}, _lock=threading.Lock())

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        """Every parameter that any trial has had, in whichever branch."""
        with self._following(study, trial) as follower:
            return dict(follower.space.distributions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._following(study, trial) as follower:
            point = follower.propose(study, trial, self._stream(trial, ""))
        if not point:  # every point has been tried, but Optuna has no way to decline a trial
            return {name: drawn(each, self._stream(trial, name)) for name, each in search_space.items()}
        return {name: value for name, value in point.items() if name in search_space}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        """For a parameter that is new, or whose range in this trial leaves out the value proposed."""
        with self._following(study, trial) as follower:
            proposed, known = follower.proposal(trial), follower.survey.ranges.get(param_name)
            alone = follower.unfinished <= {trial.number}
        if known and known.restless and param_name in proposed:
            return nearest(param_distribution, proposed[param_name])
        rng = self._stream(trial, param_name)
        return middle(param_distribution, rng) if alone and not known else drawn(param_distribution, rng)

    @contextmanager
    def _following(self, study: Study, trial: FrozenTrial) -> Iterator[Follower]:
        """After an exception, such as Ctrl-C, the follower is dropped: it may have been half-way through."""
        with self._lock:
            follower = self._followers.pop(study.study_name, None)
            if follower is None or not follower.read(study, trial):
                (follower := Follower(study)).read(study, trial)
            yield follower
            self._followers[study.study_name] = follower
            if len(self._followers) > MOST_STUDIES:
                del self._followers[next(iter(self._followers))]

    def _stream(self, trial: FrozenTrial, name: str) -> np.random.Generator:
        """No two trials share one, which is why `reseed_rng` has nothing to do."""
        return np.random.default_rng([trial.number, zlib.crc32(name.encode()), self.seed < 0, abs(self.seed)])
