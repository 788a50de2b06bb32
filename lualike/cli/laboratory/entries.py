"""The rows of a sheet as trials: their numbers, their settings and their results."""

import math
from typing import NamedTuple

from ...data import DATA
from ...model.conditions import active_columns, has_conditions
from ...run.evaluations import unused
from .. import sheets
from ..columns import Values, choices_of
from ..study import Study
from .numerals import Numerals, readings

FAILED = "failed", "fail", "nan"  # as a result


class Headings(NamedTuple):
    trial: str
    settings: list[str]
    results: list[str]  # one for each of the study's measurements, or else one for its cost

    def all(self) -> list[str]:
        return [self.trial, *self.settings, *self.results]


class Entry(NamedTuple):
    where: str  # the file and the line
    trial: int | None
    values: Values | None  # None if the sheet has no settings, or the row has no result
    results: list[float | None]  # None for an empty cell, and NaN for a failure

    @property
    def failed(self) -> bool:
        return any(result != result for result in self.results)

    @property
    def done(self) -> bool:
        return self.failed or None not in self.results


def headings_of(study: Study) -> Headings:
    names = list(study.columns)
    for name in study.measured or ["result"]:
        names.append(unused(name, names))
    return Headings(unused("trial", names), list(study.columns), names[len(study.columns) :])


def read(path: str, text: str, study: Study, decimal: str | None) -> tuple[list[Entry], list[str]]:
    """The entries, and the headings of the columns that were passed over."""
    headings = headings_of(study)
    sheet = sheets.read(path, text, headings.all())
    as_asked = set(sheet.names) == {headings.trial, *headings.results} and not sheet.others
    for name in headings.results + headings.settings * (not as_asked):
        if name not in sheet.names:
            raise ValueError(f"{path} has no column headed {name}: it has {sheet.names + sheet.others}")
    numeric = [
        name for name in sheet.names if not (name in study.columns and choices_of(study.columns[name]))
    ]
    reader, entries = EntryReader(study, Numerals(sheet, numeric, decimal)), []
    for row in sheet.rows:
        where = f"{path}, line {row.line}"
        try:
            entries.append(reader.entry(where, row.cells, as_asked))
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
    return entries, sheet.others


class EntryReader:
    def __init__(self, study: Study, numerals: Numerals) -> None:
        self.columns, self.headings, self.numerals = study.columns, headings_of(study), numerals
        self.choices = {name: choices_of(col) for name, col in study.columns.items()}
        self.conditional = has_conditions(DATA(study.columns))

    def entry(self, where: str, cells: dict[str, str], as_asked: bool) -> Entry:
        entry = Entry(where, None, None, [self.result(name, cells[name]) for name in self.headings.results])
        if entry.results.count(None) == len(entry.results):
            return entry
        entry = entry._replace(trial=self.trial(cells.get(self.headings.trial, "")))
        if as_asked and entry.trial is None:
            raise ValueError("it has neither a trial number nor settings")
        return entry._replace(values=self.values(cells)) if entry.done and not as_asked else entry

    def trial(self, cell: str) -> int | None:
        if not cell.strip():
            return None
        number = self.numerals.read(self.headings.trial, cell)
        if number < 0 or number % 1:
            raise ValueError(f"{cell!r} is no trial's number")
        return int(number)

    def result(self, name: str, cell: str) -> float | None:
        if cell.strip().lower() in ("", *FAILED):
            return math.nan if cell.strip() else None
        if not readings(cell):
            raise ValueError(
                f"{name} is {cell!r}: write a plain number, or failed, or nothing while it waits"
            )
        return self.numerals.read(name, cell)

    def values(self, cells: dict[str, str]) -> Values:
        values = {
            name: self.choice(name, cells[name]) if choices else self.numerals.read(name, cells[name])
            for name, choices in self.choices.items()
            if cells[name].strip() or cells[name] in choices
        }
        active = active_columns(self.columns, values) if self.conditional else self.columns
        if absent := [name for name in active if name not in values]:
            raise ValueError(f"it has a result, but no {absent[0]}: fill that in as it was really set")
        return {name: values[name] for name in active}

    def choice(self, name: str, cell: str) -> object:
        """The choice that was written, or else the only one that a spreadsheet could have made this of."""
        choices = self.choices[name]
        if cell.startswith("'") and cell[1:] in choices:
            return choices[cell[1:]]
        if text := sheets.name_of(cell, choices):
            return choices[text]
        numbers = readings(cell).values()
        alike = [text for text in choices if text == cell or readings(text).get(".") in numbers]
        if len(alike) != 1:
            hint = ": save the sheet as CSV in UTF-8" * ("\ufffd" in cell)
            raise ValueError(f"{name} is {cell!r}, which is not clearly one of {list(choices)}{hint}")
        return choices[alike[0]]
