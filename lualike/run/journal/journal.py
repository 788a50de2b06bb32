"""A storage that writes down every ask and every outcome, and reads what other processes have written."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, nullcontext, suppress
from typing import Any

import numpy as np

from ...model.kernels.draws import Array
from ..driver import Driver
from ..outcomes import Outcomes
from ..pending import Trials
from ..storage import Resumed, Storage
from .columns import label
from .file import JournalFile, dumps
from .fingerprint import fingerprint
from .header import same_settings
from .lines import Event
from .locks import ASK, RUN, Lease, Turn
from .objectives import check_same
from .replay import Replay
from .roster import Holdings


class Journal(Storage):
    """Every process applies the same events in the same order, so all have the same driver."""

    durable = True

    def __init__(self, path: str | os.PathLike[str], driver: Driver, method: Any, seeded: bool) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal must be a file's path, got {path!r}")
        super().__init__(driver)
        self.log = JournalFile(path)
        self.path, self.turn, self.depth = self.log.path, Turn(self.log.path), 0
        self.replay = Replay(self.path, driver, method if isinstance(method, str) else label(method), seeded)
        self.roster, self.codec = self.replay.roster, self.replay.codec
        self.run: Lease | None = None
        self.others = Holdings(set(), set(), [])  # at the latest survey
        self.while_idle: Callable[[], None] = lambda: None  # called while a run only waits for others
        self.asker: Lease | None = None  # for the points of `ask(n)`
        with self:
            self.resumed = Resumed(driver.nfev, self.replay.departed and driver.nfev > 0)

    @property
    def token(self) -> str | None:
        """Of this process's run, if one is going on."""
        return self.run.token if self.run else None

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth == 1:
            try:
                self.turn.take()
                if self.log.look() != self.log.stamp:
                    with closing(self.log.news()) as news:
                        self.replay.apply(news)
            except BaseException:
                self.leave()
                raise

    def __exit__(self, *details: object) -> None:
        try:
            if self.depth == 1:
                self.log.flush()
        finally:
            self.leave()

    def leave(self) -> None:
        self.depth -= 1
        if not self.depth and self.turn.file:
            self.turn.give_up(for_good=self.run is None)

    def is_on_record(self, trial: int) -> bool:
        return bool(self.roster.digest(trial))

    def refresh(self) -> None:
        if not self.depth and self.log.has_grown():
            with self:
                pass

    def write(self, event: Event) -> None:
        self.log.unwritten.append(dumps({key: value for key, value in event.items() if value is not None}))

    def note(self, **notes: Any) -> None:
        """Keep something with the journal, for `replay.notes`. Any thread may call this."""
        self.replay.notes |= notes
        self.write({"note": notes})

    def open_chapter(self, asking: bool) -> None:
        """A new one is needed for another space, and before any ask that a replay would not repeat."""
        replay, chapters = self.replay, self.replay.chapters
        if replay.in_step and self.driver.strategy and not chapters.refusal:
            return
        if self.run and replay.asker in self.others.runs:
            replay.join()
        ours = replay.our_header()
        if asking:
            stale = not replay.in_step or not same_settings(replay.header, ours)
        else:
            stale = any(replay.header.get(key) != ours.get(key) for key in ("space", "constraints"))
        if not (stale or chapters.refusal):
            return
        if chapters.latest >= 0:  # the numbers of waiting trials that are dropped can be used again
            held = self.survey().held | self.roster.holders.get(self.token or "", set())
            ours |= {
                "chapter": chapters.latest + 1,
                "next": max([self.roster.latest, *self.roster.spelled, *held]) + 1,
            }
        self.write(ours)
        replay.apply([(0, {key: value for key, value in ours.items() if value is not None})])

    def begin_run(self, f: object, budget: float, again: Callable[[Outcomes], Outcomes] | None) -> bool:
        space, objectives = self.driver.space, self.replay.objectives
        mark = fingerprint(f, sorted(fingerprint(symbol) for symbol in space.symbols if callable(symbol)))
        self.refresh()
        self.driver.best.catch_up()
        best, proven = self.driver.best.snapshot()().pick, objectives.proven
        if proven not in (None, mark) and best and again:
            check_same(self.path, space.point(best.rows[0]), best, again(best))
        with self:
            self.survey()
            rival = objectives.latest != mark and self.shared
            if again and (objectives.proven not in (proven, mark) or (rival and proven is None)):
                return False  # another objective is running, and only its first cost will show if it differs
            self.run = Lease(self.path, RUN)
            self.open_chapter(asking=False)
            if mark != objectives.latest or (objectives.raised and self.driver.nfev >= budget):
                self.withdraw()
            checked = proven not in (None, mark) or None
            self.write(event := {"run": self.run.token, "objective": mark, "checked": checked})
            self.replay.began(event)
        return True

    def end_run(self, cleanly: bool) -> None:
        """Take a last look, in case an editor has just saved."""
        lease, self.run = self.run, None
        if lease:
            lease.end()
            with nullcontext() if cleanly else suppress(OSError, ValueError), self:
                self.survey()  # which clears away the leases of the dead
            self.shared = False

    def withdraw(self) -> None:
        """Strike out the failures of an objective that never worked. Their lines stay in the file."""
        with self:
            if failures := self.replay.objectives.failures:
                self.write({"void": failures})
                self.replay.void(failures)
                self.resumed = Resumed(min(self.resumed.evaluations, self.driver.nfev))

    def survey(self) -> Holdings:
        mine = self.token, self.asker and self.asker.token
        self.others = self.roster.survey(self.path, mine, self.driver.pending)
        self.shared = bool(self.others.runs)
        return self.others

    def claim(self, n: int | None, budget: float, busy: Collection[int] = ()) -> Trials:
        with self:
            held = self.survey().held
            if not self.replay.in_step and budget > self.driver.nfev + len(held) + len(busy):
                self.open_chapter(asking=True)
            if n is None and (self.shared or held):
                n = self.driver.plan.batch or 1
            claimed = super().claim(n, budget, held.union(busy))
        if self.shared and not (claimed[0] or busy):
            self.while_idle()
        return claimed

    def claim_waiting(self, waiting: Trials, n: int | None) -> Trials:
        return self.take(*waiting, self.token, n is not None)

    def claim_new(self, n: int | None) -> Trials:
        insist = bool(self.others.held) and not self.shared  # whoever holds those may never tell them
        return self.ask(n, insist, self.token, n is not None)

    def hand_out(self, n: int | None) -> Trials:
        pending, (held, orphans, _) = self.driver.pending, self.survey()
        if not self.replay.in_step:
            self.open_chapter(asking=True)
        if n is None:
            if (free := pending.first(None, held))[0]:
                return self.take(*free, None, True)
            return self.ask(self.driver.plan.batch if pending.count else None, True, None, True)
        self.asker = self.asker or Lease(self.path, ASK)
        trials, rows = pending.first(n, pending.rows().keys() - orphans)
        if trials:
            self.take(trials, rows, self.asker.token, True)
        more = self.ask(n - len(trials), True, self.asker.token, True) if len(trials) < n else pending.none
        return [*trials, *more[0]], np.concatenate([rows, more[1]])

    def ask(self, n: int | None, insist: bool, token: str | None, spell: bool) -> Trials:
        """The points are `spell`ed out unless a replay is all that will ever need them."""
        self.open_chapter(asking=True)
        trials, rows = self.driver.ask(n, insist)
        if trials:
            points = self.codec.points(rows) if spell else None
            self.write({"ask": trials[0], "count": len(trials), "n": n, "by": token, "x": points})
            self.roster.hold(trials, token, spell)
        return trials, rows

    def take(self, trials: Sequence[int], rows: Array, token: str | None, spell: bool) -> Trials:
        """Take over trials that were asked for earlier."""
        spell = spell and not self.roster.spelled.issuperset(trials)
        if spell or (token and not self.roster.holders.get(token, set()).issuperset(trials)):
            self.write({"take": list(trials), "by": token, "x": self.codec.points(rows) if spell else None})
            self.roster.hold(trials, token, spell)
        return trials, rows

    def file(self, outcomes: Outcomes, told: bool = False, prior: bool = False) -> None:
        try:
            self.__enter__()
        except BaseException:
            self.keep(outcomes, told, prior)  # for when the journal can be used again
            raise
        try:
            if told:
                self.open_chapter(asking=False)
            self.keep(outcomes, told, prior)
        finally:
            self.__exit__()

    def keep(self, outcomes: Outcomes, told: bool, prior: bool) -> None:
        if not told and any(map(self.roster.digest, outcomes.trials)):  # told by hand while f was running
            first = self.driver.asked
            outcomes = outcomes._replace(trials=range(first, first + len(outcomes.rows)))
            told = prior = True
        self.replay.file(outcomes, told, prior)
        self.log.unwritten += map(dumps, self.codec.lines(outcomes, told))
