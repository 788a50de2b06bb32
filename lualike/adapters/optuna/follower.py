"""Keep the default method up with a study: tell it what has finished, and show it what is running.

Each process has its own. They meet in the storage, where each trial's proposal is kept as soon as it is made.
"""

import math
from bisect import bisect_left
from datetime import datetime
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from optuna import Study
from optuna.trial import FrozenTrial, TrialState

from ...methods.auto.search import Auto
from ...methods.auto.threads import on_one_thread
from ...methods.strategy import Brief
from ...model.kernels.draws import Array
from .scoring import Scoring
from .survey import Params, StudySpace, Survey

PROPOSAL = "lualike:proposal"  # a system attribute of a trial
# Inferring the space reads every trial. So that the time for each stays flat even if the space never settles,
# it is put off once it has read the study so many times over. Some readings are kept for a changed range.
READINGS_IF_DOUBTFUL, READINGS_IF_EDITED = 15, 20
MOST_CLASHES = 5  # with other processes' proposals, for one trial


class Ticket(NamedTuple):
    """A running trial, as the method knows it."""

    number: int
    row: Array
    own: bool  # whether this process proposed it


class Follower:
    def __init__(self, study: Study) -> None:
        self.survey, self.scoring, self.space = Survey(), Scoring(study.directions), StudySpace({}, {})
        self.unfinished: set[int] = set()
        self.running: dict[int, FrozenTrial] = {}  # at the last reading
        self.next = 0  # the first trial number that has not been read
        self.read_for: tuple[int, datetime | None] = -1, None
        self.doubtful, self.readings = False, 0  # whether the space may be wrong; trials read to infer it
        self.method: Auto | None = None
        self.limits: list[str] = []  # the constraints that it knows
        self.batch, self.told = 1, 0  # the trials that this process runs at once; those told to the method
        self.tickets: dict[int, Ticket] = {}  # by trial number
        self.numbers = count()

    def read(self, study: Study, trial: FrozenTrial) -> bool:
        """Once for each trial, look at those that are new or were unfinished. False for another study."""
        if (trial.number, trial.datetime_start) == self.read_for:
            return True
        trials, (number, began) = every_trial(study), self.read_for
        if number >= 0 and getattr(numbered(trials, number), "datetime_start", None) != began:
            return False
        self.read_for, self.running = (trial.number, trial.datetime_start), {}
        self.unfinished.update(range(self.next, end := trials[-1].number + 1))
        self.next = end
        for other in filter(None, (numbered(trials, number) for number in sorted(self.unfinished))):
            if other.state.is_finished():
                self.unfinished.remove(other.number)
                self.survey.see(other)
                self.scoring.see(other)
                self.doubtful = self.doubtful or not self.space.explains(other)
            elif other.state == TrialState.RUNNING:
                self.running[other.number] = other
        self.review()
        return True

    def review(self) -> None:
        """Infer the space again if a range has changed, or a trial has not had the parameters expected."""
        size, edited = len(self.survey.trials), self.survey.searched() != self.space.distributions
        allowance = size * (READINGS_IF_EDITED if edited else READINGS_IF_DOUBTFUL)
        if (edited or self.doubtful) and self.readings < allowance:
            self.doubtful, self.readings = False, self.readings + size
            if (space := self.survey.infer()) != self.space:
                self.space, self.method = space, None

    def propose(self, study: Study, trial: FrozenTrial, rng: np.random.Generator) -> dict[str, Any]:
        """The trial's parameters, or none if every point has been tried."""
        if not self.space.names:
            return {}
        if trial.number in self.tickets and self.method:
            return self.proposal(trial)
        method = self.current(rng)
        self.tell(method)
        self.expect(method, trial)
        for _ in range(MOST_CLASHES):
            rows = on_one_thread(method.ask, number := next(self.numbers), 1)
            if not len(rows):
                break
            self.tickets[trial.number], point = Ticket(number, rows[0], True), self.space.params(rows[0])
            study._storage.set_trial_system_attr(trial._trial_id, PROPOSAL, point)
            if (rival := self.rival(study, trial, point)) is None:
                return point
            self.tickets[rival] = self.tickets.pop(trial.number)._replace(own=False)
        return {}

    def proposal(self, trial: FrozenTrial) -> dict[str, Any]:
        ticket = self.tickets.get(trial.number) if self.method else None
        return self.space.params(ticket.row) if ticket else {}

    def current(self, rng: np.random.Generator) -> Auto:
        """A new method begins, from every trial so far, if the problem is no longer what the old one took."""
        at_once = 1 + sum(ticket.own and number in self.running for number, ticket in self.tickets.items())
        if self.method is None or self.limits != list(self.scoring.limits) or at_once >= 2 * self.batch:
            self.batch = at_once if at_once >= 2 * self.batch else self.batch
            self.limits, self.told, self.tickets = list(self.scoring.limits), 0, {}
            model, goals = self.space.columns.model, len(self.scoring.signs)
            starts = np.empty((0, model.layout.d))
            self.method = Auto(Brief(model, starts, self.batch, cheap=False, noisy=False, goals=goals), rng)
        return self.method

    def tell(self, method: Auto) -> None:
        """Each trial as it really ran. A proposal fills in what the objective never asked for."""
        trials, self.told = self.survey.trials[self.told :], len(self.survey.trials)
        if not trials:
            return
        rows, inside = self.space.rows(
            [{**trial.system_attrs.get(PROPOSAL, {}), **trial.params} for trial in trials]
        )
        scores, places = self.scoring.scores(trials, self.limits), {}
        for k, trial in enumerate(trials):
            if ticket := self.tickets.pop(trial.number, None):
                places[ticket.number] = k
                if not inside[k]:  # the method waits for it, but must not take it as a good row
                    rows[k] = ticket.row
                    for costs in scores.costs, scores.goals:
                        if costs is not None:
                            costs[k] = math.inf
            elif inside[k]:
                places[next(self.numbers)] = k
        at = [places[number] for number in sorted(places)]
        on_one_thread(method.tell, sorted(places), rows[at], scores.take(at))

    def expect(self, method: Auto, trial: FrozenTrial) -> None:
        """Count the other running trials as pending, once their points are known."""
        for other in self.running.values():
            if other.number != trial.number and other.number not in self.tickets:
                point = planned(other)
                rows, inside = self.space.rows([point])
                if inside[0] and self.space.params(rows[0]).keys() <= point.keys():
                    self.tickets[other.number] = ticket = Ticket(next(self.numbers), rows[0], False)
                    method.expect(ticket.number, ticket.row)

    def rival(self, study: Study, trial: FrozenTrial, point: Params) -> int | None:
        """A trial that has been given the same point since the last reading.

        Each process writes its proposal before it looks, so of two that clash, at least one sees the other.
        """
        trials = every_trial(study)
        for number in self.unfinished.union(range(self.next, trials[-1].number + 1)) - self.tickets.keys():
            other = numbered(trials, number)
            if other and other.system_attrs.get(PROPOSAL) == point:
                return number
        return None


def every_trial(study: Study) -> list[FrozenTrial]:
    """The storage's own objects. `study.get_trials` would show only one of Hyperband's brackets."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def numbered(trials: list[FrozenTrial], number: int) -> FrozenTrial | None:
    """A database may show a trial before an earlier one, so a position need not be a number."""
    k = bisect_left(trials, number, key=attrgetter("number"))
    return trials[k] if k < len(trials) and trials[k].number == number else None


def planned(trial: FrozenTrial) -> Params:
    """What a running trial has been given, or will be."""
    attributes = trial.system_attrs
    return {**attributes.get(PROPOSAL, {}), **attributes.get("fixed_params", {}), **trial.params}
