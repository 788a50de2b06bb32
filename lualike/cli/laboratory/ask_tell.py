"""The commands `ask` and `tell`."""

import math
import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ...model.space import Space
from ...run.evaluations import Evaluation
from ...run.journal.journal import Journal
from ...run.result import listed
from ...run.search import Search, journal_of
from .. import sheets
from ..columns import Values, point_of, values_of
from ..files import check_output
from ..study import Study, continued_study
from ..summary import as_json, as_text, pairs, say
from . import entries
from .entries import Entry

RESAVED = 1e-6  # a spreadsheet that saves a number again moves it by less than this share


def ask(options: Namespace) -> int:
    study = continued_study(options)
    if options.csv:
        check_output("--csv", options.csv)
        if os.path.realpath(options.csv) == os.path.realpath(options.journal):
            raise ValueError(f"--csv {options.csv} is the journal: choose another file")
    search, headings = study.search(options.journal), entries.headings_of(study)
    with its_journal(search):  # so that no other command asks in between
        if options.csv and os.path.isfile(options.csv) and os.path.getsize(options.csv):
            check_spent(options, study, search)
        earlier = {} if options.waiting else search.waiting
        if not options.waiting:
            search.ask(options.count or study.settings.get("batch", 1))
        trials = {trial: point for trial, point in search.waiting.items() if trial not in earlier}
    rows: list[list[Any]] = [headings.all()]
    for trial, point in trials.items():
        values = {
            name: "None" if cell is None else cell for name, cell in values_of(point, study.columns).items()
        }
        rows.append([trial, *map(values.get, study.columns), *[None] * len(headings.results)])
    sheets.write(options.csv, rows, options.decimal)
    if trials:
        say(f"Run {listed(list(trials))}, and fill in {to_fill_in(study)}.")
    else:
        say("No trial is waiting." if options.waiting else "The search has no new point to give.")
    if earlier:
        say(f"Still waiting from before: {listed(list(earlier))}.")
    return 0


def its_journal(search: Search) -> Journal:
    """Inside `with`, no other command changes it."""
    journal = journal_of(search)
    assert journal
    return journal


def to_fill_in(study: Study) -> str:
    directions = list(study.goals.values()) or [study.settings.get("direction", "min")]
    ways = [f" ({'lower' if way == 'min' else 'higher'} is better)" for way in directions]
    names = entries.headings_of(study).results
    return ", ".join(name + way for name, way in zip(names, ways + [""] * len(names), strict=False))


def check_spent(options: Namespace, study: Study, search: Search) -> None:
    """A file may be replaced only if it is a sheet that holds nothing that the journal does not."""
    try:
        found, others = entries.read(options.csv, sheets.load(options.csv), study, options.decimal)
        record = OnRecord(study, search)
        if not all(record.has(entry) for entry in found if entry.results.count(None) < len(entry.results)):
            raise ValueError("it has results that have not been told")
        if others:
            raise ValueError(f"the journal does not keep its column {others[0]}")
        if not options.waiting and not all(entry.done for entry in found):
            raise ValueError("it has rows that wait for a result")
    except ValueError as error:
        raise ValueError(
            f"--csv {options.csv} will not be overwritten ({error}): choose another file"
        ) from None


def tell(options: Namespace) -> int:
    """The sheets are loaded first, because an `ask` earlier in a pipe may yet begin the journal."""
    texts = {path: sheets.load(path) for path in options.sheets}
    study, found = continued_study(options), []
    for path, text in texts.items():
        some, others = entries.read(path, text, study, options.decimal)
        found += some
        if others:
            say(f"{path}: passed over the column{'s' * (len(others) > 1)} {', '.join(others)}.")
    search = study.search(options.journal)
    with its_journal(search):
        record = OnRecord(study, search)
        record.file([entry for entry in found if entry.done])
    result, done = search.result, sum(entry.done for entry in found)
    for entry in found:
        if not entry.done and entry.results.count(None) < len(entry.results):
            say(f"{entry.where} has only some of its results, so it waits.")
    new = [item for item in result.history if item.trial not in record.told]
    for item in new:
        if record.is_outside(item):
            say(f"Trial {item.trial}, at {pairs(values_of(item.x, study.columns))}, is outside the columns.")
    say(f"Rows: {len(new)} new, {done - len(new)} told before, {len(found) - done} with no result yet.")
    if options.json:
        print(as_json(result, study.columns, waiting=list(search.waiting)))
    else:
        print(as_text(result, study.columns, {"waiting": listed(list(search.waiting))}))
    return 0


class OnRecord:
    """What a search has on record and what it waits for, to compare with a sheet."""

    def __init__(self, study: Study, search: Search) -> None:
        self.study, self.search, self.waiting = study, search, search.waiting
        self.space = Space(study.space)
        self.told = {item.trial: item for item in search.result.history}

    def has(self, entry: Entry) -> bool:
        """Whether it is on record: under its number, or if that is no trial of ours, under any."""
        if not entry.done or entry.trial in self.waiting:
            return False
        if entry.trial in self.told:
            return self.is_same(entry, self.told[entry.trial])
        return any(self.is_same(entry, item) for item in self.by_point.get(key_of(entry.values or {}), ()))

    @cached_property
    def by_point(self) -> dict[Hashable, list[Evaluation]]:
        items = defaultdict(list)
        for item in self.told.values():
            items[key_of(values_of(item.x, self.study.columns))].append(item)
        return items

    def is_same(self, entry: Entry, item: Evaluation) -> bool:
        values = values_of(item.x, self.study.columns)
        given = values if entry.values is None else entry.values
        if given.keys() != values.keys() or not alike(given.values(), map(values.get, given)):
            return False
        if entry.failed:
            return not np.isfinite(item.fun).all()
        return alike(entry.results, [item.measures.get(name) for name in self.study.measured] or [item.fun])

    def file(self, found: list[Entry]) -> None:
        """Tell those that are new, all or none. The search itself knows a repeated row that has no number."""
        seen: dict[int, Evaluation] = {}
        priors = []
        for entry in found:
            old = None if entry.trial is None else seen.get(entry.trial) or self.told.get(entry.trial)
            if old and not self.is_same(entry, old):
                raise ValueError(
                    f"{entry.where}: trial {entry.trial} already has other settings or another result "
                    f"({old.fun} at {pairs(values_of(old.x, self.study.columns))}). "
                    "If this is a second measurement, leave its trial empty. To correct one, edit the journal"
                )
            if entry.trial is None:
                priors.append(self.evaluation(entry))
            elif not old:
                seen[entry.trial] = self.evaluation(entry)
        self.search.tell([*seen.values(), *priors], trials=[*seen, *[None] * len(priors)])

    def evaluation(self, entry: Entry) -> Evaluation:
        study, trial = self.study, entry.trial
        if trial is not None and trial >= its_journal(self.search).driver.asked:
            raise ValueError(
                f"{entry.where}: this journal never asked for trial {trial}. "
                "If it is a measurement of your own, leave its trial empty"
            )
        if entry.values is None and trial not in self.waiting:
            raise ValueError(f"{entry.where}: trial {trial} is not waiting, so the row needs its settings")
        values: Values = entry.values or values_of(self.waiting[trial or 0], study.columns)
        x = point_of(values, study.columns, study.space)
        if entry.failed:
            return Evaluation(x, math.nan, error="marked as failed")
        return Evaluation(
            x, entry.results[0], measures=dict(zip(study.measured, entry.results, strict=False))
        )

    def is_outside(self, item: Evaluation) -> bool:
        try:
            self.space.rows([item.x], "a row")
        except ValueError:
            return True
        return False


def key_of(values: Values) -> Hashable:
    return frozenset(values.items())


def alike(ours: Iterable[Any], theirs: Iterable[Any]) -> bool:
    return all(
        math.isclose(a, b, rel_tol=RESAVED) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(ours, theirs, strict=True)
    )
