"""Resume without a pickle: apply a journal's events in order, running the seeded method again.

While the method asks for the points on record, it is `in_step`. Once it departs from them it is dropped,
the evaluations are taken as they stand, and the next ask opens a chapter in which a new method inherits them.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np

from ..driver import Driver
from ..outcomes import Outcomes
from ..repeats import digests
from .chapters import Chapters
from .codec import Codec
from .header import SETTINGS, checked, fixed_part, same_settings
from .lines import MALFORMED, MARK, Event, Numbered, damaged, token_in, whole
from .objectives import Objectives
from .roster import Roster

LINES_AT_ONCE = 4096
MOST_TRIALS = 50_000_000  # in one ask


class Replay:
    """With no `method` (its name in the journal), it only reads."""

    def __init__(self, path: str, driver: Driver, method: str | None, seeded: bool) -> None:
        self.path, self.driver, self.method = path, driver, method
        self.seeded, self.own_batch = seeded, driver.plan.batch is not None
        self.fixed = fixed_part(driver.plan)
        self.codec = Codec(driver.plan, self.fixed["space"])
        self.chapters, self.roster, self.objectives = Chapters(path, self.fixed), Roster(), Objectives()
        self.header: Event = {}  # the latest
        self.notes: Event = {}
        self.step_at: int | None = None  # the driver's count of restarts while the method is in step
        self.departed = False
        self.asker: str | None = None  # the lease of the latest ask that was read in this chapter
        self.once: set[str] = set()  # events that have no trial number, to skip a line that is repeated

    @property
    def in_step(self) -> bool:
        return self.step_at == self.driver.restarts

    def our_header(self) -> Event:
        plan = self.driver.plan
        settings = {
            "method": self.method,
            "seed": plan.seed,
            "batch": plan.batch,
            "vectorized": plan.vectorized,
        }
        return self.fixed | settings | {"start": self.codec.points(plan.starts) or None}

    def join(self) -> None:
        """Take the seed and batch of a run that is going on, and refuse any other difference from it.

        Otherwise each of the two would begin a new method at every ask.
        """
        header, ours = self.header, self.our_header()
        differ = [key for key in SETTINGS if header.get(key) != ours.get(key)]
        if differ := [key for key in differ if key not in ("seed", "batch")]:
            raise ValueError(
                f"another run is using the journal {self.path}, and differs from this one in its "
                f"{' and '.join(differ)}: give them the same, or wait until that run has ended"
            )
        self.seeded = self.own_batch = False
        self.driver.configure(header["seed"], header.get("batch") or self.driver.plan.batch)

    def apply(self, events: Iterable[Numbered]) -> None:
        clashes: list[Outcomes] = []
        events = self.chapters.own(events)
        for evaluations, group in groupby(events, lambda line: "i" in line[1] and "search" not in line[1]):
            while evaluations and (lines := list(islice(group, LINES_AT_ONCE))):
                clashes += self.evaluations(lines)
            for number, event in () if evaluations else group:
                clashes += self.event(number, event)
        for clash in clashes:  # another evaluation under a number that is taken is kept, under a new one
            if not self.driver.known().among(clash)[0]:
                self.file(clash._replace(trials=[self.driver.asked]), told=True, prior=True)

    def event(self, number: int, event: Event) -> list[Outcomes]:
        if MARK in event:
            self.open_chapter(event)
        elif "i" in event:  # version 1 noted new settings on an evaluation's line
            if not isinstance(event["search"], dict):
                raise damaged(self.path, number)
            kept = {
                key: self.header[key] for key in (MARK, "space", "direction", "chapter") if key in self.header
            }
            settings = {key: value for key, value in event["search"].items() if value is not None}
            self.open_chapter(checked(self.path, kept | settings))
            return self.evaluations([(number, event)])
        elif "ask" in event:
            self.asked(*self.parsed(number, event))
        else:
            try:
                self.minor(event)
            except MALFORMED as error:
                raise damaged(self.path, number, error) from None
        return []

    def open_chapter(self, header: Event) -> None:
        plan = self.driver.plan
        batch = plan.batch if self.own_batch else header.get("batch") or plan.batch
        self.driver.configure(plan.seed if self.seeded else header["seed"], batch)
        self.header, self.departed, self.asker = header, False, None
        self.notes |= {"cost": header["cost"]} if "cost" in header else {}
        self.codec.open_chapter(header["space"])
        self.driver.restart(self.roster.spelled)
        self.driver.rewind(max(header.get("next", self.driver.asked), self.roster.latest + 1))
        self.step_at = (
            self.driver.restarts if self.method and same_settings(header, self.our_header()) else None
        )

    def depart(self) -> None:
        self.departed = True
        if self.in_step:
            self.driver.restart(self.roster.spelled)

    def parsed(self, number: int, event: Event) -> tuple[range, int | None, str | None, Any]:
        try:
            first, count = whole(event["ask"]), whole(event["count"])
            n = whole(event["n"]) if "n" in event else None
            if first < 0 or not 0 < count <= (n or count) <= MOST_TRIALS:
                raise ValueError("its numbers are out of range")
            return range(first, first + count), n, token_in(event, "by"), self.rows_in(event, count)
        except MALFORMED as error:
            raise damaged(self.path, number, error) from None

    def rows_in(self, event: Event, count: int) -> Any:
        """NaN for a point that is outside the space by now."""
        if "x" in event and len(event["x"]) != count:
            raise ValueError(f"it needs {count} points")
        return self.codec.rows(event["x"])[0] if "x" in event else None

    def asked(self, trials: range, n: int | None, token: str | None, rows: Any) -> None:
        driver = self.driver
        if trials.start < driver.asked:
            return
        self.asker = token
        in_turn = (
            self.in_step and trials.start == driver.asked and (n is not None or not driver.pending.count)
        )
        ours, our_rows = driver.ask(n, insist=n == len(trials)) if in_turn else driver.pending.none
        if ours != trials or (rows is not None and not np.array_equal(rows, our_rows)):
            self.depart()
            driver.rewind(driver.asked - len(ours))
            driver.expect(trials, rows)
        self.roster.hold(trials, token, rows is not None)

    def minor(self, event: Event) -> None:
        driver, roster = self.driver, self.roster
        if "take" in event:
            trials, rows = list(map(whole, event["take"])), self.rows_in(event, len(event["take"]))
            at = [k for k, trial in enumerate(trials) if not roster.digest(trial)]
            if rows is not None and at:
                driver.expect([trials[k] for k in at], rows[at])
            roster.hold([trials[k] for k in at], token_in(event, "by"), rows is not None)
        elif "note" in event:
            self.notes |= event["note"]
        elif "run" in event or "void" in event:
            if repr(event) not in self.once:
                self.once.add(repr(event))
                self.began(event) if "run" in event else self.void(list(map(whole, event["void"])))
        else:
            raise ValueError("it is no known event")

    def began(self, event: Event) -> None:
        self.roster.hold((), token_in(event, "run"), False)
        self.objectives.begin(str(event["objective"]), bool(event.get("checked")))

    def void(self, trials: Sequence[int]) -> None:
        self.driver.forget(set(trials))
        self.driver.restart(self.roster.spelled)
        self.objectives.failures, self.departed = [], False

    def evaluations(self, lines: list[Numbered]) -> list[Outcomes]:
        """File those that are new. Returns any whose trial already has another outcome."""
        outcomes, roster, clashes = self.decoded(lines), self.roster, []
        run: list[int] = []  # positions that can be filed together, being of one kind
        kind = False, False
        for k, (trial, digest) in enumerate(zip(outcomes.trials, digests(outcomes), strict=True)):
            if old := roster.digest(trial):
                clashes += [outcomes.take([k])] * (old != (digest or 1))
                continue
            roster.mark(trial, digest)
            told, unasked = bool(lines[k][1].get("told")), trial >= self.driver.asked
            if run and ((unasked and self.in_step) or kind != (told, told and unasked)):
                self.file_some(outcomes, run, *kind)
            kind = told, self.follow(trial, outcomes.rows[k], told)
            run.append(k)
        if run:
            self.file_some(outcomes, run, *kind)
        return clashes

    def follow(self, trial: int, row: Any, told: bool) -> bool:
        """Keep the method up with an evaluation, and say whether that is a prior measurement."""
        driver = self.driver
        if self.in_step and trial >= driver.asked + told and not driver.pending.count:
            driver.configure(driver.plan.seed, driver.plan.batch or 1)
            driver.ask()  # version 1 wrote no line for an ask
        asked = driver.pending.rows().get(trial)
        if not told and (not self.in_step or asked is None or asked.tolist() != row.tolist()):
            if self.in_step and asked is None and trial < driver.asked:
                return False  # asked in an earlier chapter
            self.depart()
        if asked is not None and told and row[0] != row[0]:
            row[:] = asked
        return told and asked is None

    def file_some(self, outcomes: Outcomes, run: list[int], told: bool, prior: bool) -> None:
        self.file(outcomes.take(sorted(run, key=outcomes.trials.__getitem__)), told, prior, marked=True)
        run.clear()

    def file(self, outcomes: Outcomes, told: bool, prior: bool, marked: bool = False) -> None:
        self.driver.tell(outcomes, prior)
        self.roster.settle(outcomes, marked)
        if not told:
            self.objectives.see(outcomes, self.driver.goal.sign)

    def decoded(self, lines: list[Numbered]) -> Outcomes:
        try:
            return self.codec.outcomes([event for _, event in lines])
        except MALFORMED as error:
            for line in lines if len(lines) > 1 else ():
                self.decoded([line])
            raise damaged(
                self.path, lines[0][0], repr(error) if isinstance(error, KeyError) else error
            ) from None
