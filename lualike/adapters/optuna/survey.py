"""The space of a study. Optuna never declares it, so it is pieced together from the finished trials."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

from ...model.conditions import WHEN
from ...model.kernels.draws import Array
from ...model.kernels.layout import Layout, Mask
from ...model.space import Space
from .branches import conditions
from .parameters import Range, column_of

Params = Mapping[str, Any]


class StudySpace:
    """A space, and the way from Optuna's parameters to its rows and back."""

    def __init__(
        self, distributions: dict[str, BaseDistribution], when: dict[int, dict[int, list[int]]]
    ) -> None:
        self.distributions, self.when, self.names = distributions, when, list(distributions)

    def __eq__(self, other: object) -> bool:
        ours = self.distributions, self.when
        return isinstance(other, StudySpace) and ours == (other.distributions, other.when)

    @cached_property
    def columns(self) -> Space:
        columns: dict[str, Any] = {name: column_of(each) for name, each in self.distributions.items()}
        kinds, names = Layout(list(columns.values()), None).kinds, self.names
        for child, parents in self.when.items():
            values = {names[j]: list(map(kinds[j].value, on)) for j, on in parents.items()}
            columns[names[child]] = WHEN(values, columns[names[child]])
        return Space(columns)

    def cells(self, points: Sequence[Params]) -> tuple[Array, Mask]:
        """The cells, with NaN for any that is absent or off its grid, and a mask of those present."""
        cells = np.full((len(points), len(self.names)), math.nan)
        for j, name in enumerate(self.names):
            cells[:, j] = [self.cell(j, point[name]) if name in point else math.nan for point in points]
        present = [[name in point for name in self.names] for point in points]
        return cells, np.array(present, bool).reshape(cells.shape)

    def cell(self, j: int, value: Any) -> float:
        distribution = self.distributions[self.names[j]]
        try:
            return self.columns.layout.kinds[j].cell(distribution.to_internal_repr(value))
        except ValueError:  # a choice that is no longer offered
            return math.nan

    def rows(self, points: Sequence[Params]) -> tuple[Array, Mask]:
        """Canonical rows, and which lie in the space. An absent cell takes the middle of its range."""
        layout, (cells, present) = self.columns.layout, self.cells(points)
        middle = layout.outward(self.columns.model.mu[None].copy())
        rows = layout.canonical(np.where(present, cells, middle))
        return rows, np.asarray(~layout.strays(rows).any(axis=1) & present.any(axis=1))

    def params(self, row: Array) -> dict[str, Any]:
        """The active ones."""
        point, kinds = self.columns.point(row), self.distributions
        return {
            name: kinds[name].to_external_repr(value)
            if isinstance(kinds[name], CategoricalDistribution)
            else value
            for name, value in point.items()
        }

    def explains(self, trial: FrozenTrial) -> bool:
        """Whether the trial had just the parameters that are active in its row."""
        if not trial.params.keys() <= self.distributions.keys():
            return False
        if not self.when:
            return len(trial.params) == len(self.names)
        cells, present = self.cells([trial.params])
        return bool((self.columns.layout.active(cells) == present).all())


class Survey:
    def __init__(self) -> None:
        self.trials: list[FrozenTrial] = []
        self.ranges: dict[str, Range] = {}

    def see(self, trial: FrozenTrial) -> None:
        self.trials.append(trial)
        for name, distribution in trial.distributions.items():
            self.ranges.setdefault(name, Range(distribution)).see(distribution)

    def searched(self) -> dict[str, BaseDistribution]:
        return {name: each.searched for name, each in self.ranges.items()}

    def infer(self) -> StudySpace:
        """This reads every trial. A failed one may have stopped before it had all its parameters."""
        flat = StudySpace(self.searched(), {})
        if not flat.names:
            return flat
        whole = np.array([trial.state != TrialState.FAIL and bool(trial.params) for trial in self.trials])
        cells, present = flat.cells([trial.params for trial in self.trials])
        return StudySpace(flat.distributions, conditions(flat.columns.layout, cells, present, whole))
