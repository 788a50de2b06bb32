"""The books behind every interface: number the method's rows as trials, and take in their outcomes.

The method hears of outcomes only when it is next asked, and then in the order of their trials. So the order
in which the evaluations of a batch finish changes nothing.
"""

import math
from collections.abc import Container, Sequence

import numpy as np

from ..methods.random_search import random_search
from ..methods.strategy import Brief, Strategy
from ..methods.taught import NeverWaiting, Taught
from ..model.kernels.draws import Array
from ..model.verbs import samples
from .best import tracker
from .outcomes import Outcomes, merged
from .pending import Pending, Trials
from .plan import Plan
from .record import Record, Snapshot
from .repeats import Repeats

DIVERGED = 1e30  # starting spreads that a NUM may travel


class Driver:
    """Others read its fields, and only its own methods assign them."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.goal, self.space = plan, plan.goal, plan.space
        self.record, self.best = Record(plan.goal, plan.keep_history), tracker(plan)
        self.pending = Pending(plan.space.layout.d)
        self.strategy: Strategy | None = None
        self.news: list[Outcomes] | None = []  # for the method. None means all that is on record
        self.repeats: Repeats | None = None  # made when it is first needed
        self.asked = self.nfev = self.priors = 0
        self.outside: list[int] = []  # the trials whose points are outside the space. It only grows
        self.restarts = 0  # how often the method has been dropped
        self.ended: str | None = None
        self.diverged = False
        self.caught: str | None = None  # the latest error that counted as a failure
        unbounded = np.isinf(self.space.layout.low)
        self.reach = np.where(unbounded, DIVERGED * self.space.model.sd, math.inf) if any(unbounded) else None

    def configure(self, seed: int, batch: int | None) -> None:
        """For the next method to begin."""
        self.plan = self.plan._replace(seed=seed, batch=batch)

    def ask(self, n: int | None = None, insist: bool = False) -> Trials:
        """A whole new batch, or up to n new trials. With `insist`, samples stand in while a method waits."""
        if self.diverged:
            return self.pending.none
        try:
            strategy = self.strategy or self.begin()
            if self.news:
                news, self.news = self.news[0] if len(self.news) == 1 else merged(self.news), []
                if self.outside:  # a row of NaN stands for a point that is outside, and settled no trial
                    news = news.take(np.flatnonzero(~np.isnan(news.rows[:, 0])))
                if news.trials:
                    strategy.tell(news.trials, news.rows, self.goal.scores(news))
            rows = strategy.ask(self.asked, n)
            if n and len(rows) < n:
                rows = self.topped_up(strategy, rows, n, insist)
        except BaseException:
            self.restart()  # an exception kills a generator
            raise
        if not (count := len(rows)):
            self.ended = None if self.pending.count else strategy.ended
            return self.pending.none
        self.asked += count
        trials = range(self.asked - count, self.asked)
        self.pending.add(trials, rows)
        return trials, rows

    def begin(self) -> Strategy:
        plan, inherited = self.plan, self.nfev if self.nfev > self.priors else 0
        model, goals = self.space.model, len(self.goal.names) or 1
        waiting = sorted(self.pending.rows().items())
        brief = Brief(
            model, plan.starts, plan.batch or 1, plan.vectorized, plan.allowed, plan.noisy, goals, waiting
        )
        if plan.method is None:
            from ..methods.auto.noise.watch import default_strategy  # here, to keep `import lualike` quick
            from ..methods.auto.threads import OneThread

            self.strategy = OneThread(default_strategy(brief, plan.stream(inherited)))
        else:
            kind = NeverWaiting if plan.method is random_search else Taught
            self.strategy = kind(plan.method, brief, plan.stream(inherited), inherited > 0)
        if self.news is None:
            kept = Snapshot(self.record).kept()
            self.news = [kept] if kept else []
        return self.strategy

    def topped_up(self, strategy: Strategy, rows: Array, n: int, insist: bool) -> Array:
        while 0 < len(rows) < n and len(more := strategy.ask(self.asked + len(rows), n - len(rows))):
            rows = np.concatenate([rows, more])
        if insist and len(rows) < n and not strategy.ended:
            rows = np.concatenate([rows.reshape(-1, self.space.layout.d), self.extras(n - len(rows))])
        return rows

    def extras(self, n: int) -> Array:
        """Samples of the space, which the method will not hear of."""
        rng, rows = np.random.default_rng([abs(self.plan.seed), self.asked]), self.pending.none[1]
        while len(rows) < n:
            more = samples(self.space.model, n, rng)
            rows = np.concatenate([rows, more[self.plan.allowed(more)] if self.plan.allowed else more])
        return rows[:n]

    def tell(self, outcomes: Outcomes, prior: bool = False) -> None:
        """Take in trials that were waiting or were asked for elsewhere, or else `prior` measurements."""
        trials = outcomes.trials
        if prior:
            self.priors += len(trials)
            self.known()
        self.pending.remove(trials)
        self.nfev += len(trials)
        if trials[-1] >= self.asked:
            self.asked = trials[-1] + 1
        self.record.add(outcomes)
        if self.news is not None:
            self.news.append(outcomes)
        if self.repeats is not None and (prior or self.plan.keep_history):
            self.repeats.add(outcomes)
        if outcomes.notes:
            for trial, note in zip(trials, outcomes.notes, strict=False):
                self.caught = note.error or self.caught
                if note.outside is not None:
                    self.outside.append(trial)
        leader = self.best.leader
        self.best.see(outcomes, prior)
        if self.best.leader is not leader:
            self.diverged = self.best.cost == -math.inf or (self.reach is not None and self.out_of_reach())

    def out_of_reach(self) -> bool:
        assert self.best.leader and self.reach is not None
        outcomes, k = self.best.leader
        return bool(np.count_nonzero(abs(self.space.model.mu - outcomes.rows[k]) > self.reach))

    def known(self) -> Repeats:
        """The evaluations on record, to recognise one that is told again."""
        if self.repeats is None:
            self.repeats = Repeats(chunk.kept for chunk in Snapshot(self.record).chunks())
        return self.repeats

    def expect(self, trials: Sequence[int], rows: Array | None = None) -> None:
        """Another method asked for these trials. With their rows, they wait like any other."""
        self.asked = max(self.asked, trials[-1] + 1)
        if rows is not None:
            inside = np.flatnonzero(~np.isnan(rows[:, 0])).tolist()
            if inside:
                self.pending.add([trials[k] for k in inside], rows[inside])

    def rewind(self, first: int) -> None:
        """Take back the trials from this one on, which a method that has been dropped had asked for."""
        self.pending.remove([trial for trial in self.pending.rows() if trial >= first])
        self.asked = min(self.asked, first)

    def restart(self, keep: Container[int] | None = None) -> None:
        """Drop the method, and any waiting trial not in `keep`. The next method inherits the record."""
        self.strategy = self.news = self.ended = None
        self.restarts += 1
        if keep is not None:
            self.pending.remove([trial for trial in self.pending.rows() if trial not in keep])

    def forget(self, failures: set[int]) -> None:
        """Take failed trials off the record. Restart the method after this."""
        self.record, self.repeats, self.caught = self.record.without(failures), None, None
        self.nfev = sum(len(chunk.trials) for chunk in self.record.folded)
