"""Numbers as spreadsheets write them, with a decimal point or a decimal comma. 1,234 is never guessed."""

import math
import re

from ..sheets import Sheet

MARKS = {"point": ".", "comma": ","}
OTHER = {".": ",", ",": "."}
NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}  # as ASCII
USUAL = {",": ".", ";": ",", "\t": ".,"}  # the decimal marks that go with each delimiter


def form(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}([{OTHER[mark]} '’])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    return re.compile(rf"[+-]?(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?")


FORMS = {mark: form(mark) for mark in OTHER}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it could have been written with."""
    text = " ".join(cell.translate(NARROW).split()).removeprefix("'")
    return {
        mark: float(re.sub(f"[{OTHER[mark]} '’]", "", text).replace(",", "."))
        for mark, pattern in FORMS.items()
        if pattern.fullmatch(text)
    }


class Numerals:
    """A sheet's numbers. A cell that can be read in only one way, such as 0,25, is evidence for the rest."""

    def __init__(self, sheet: Sheet, names: list[str], decimal: str | None) -> None:
        self.given, self.usual = decimal and MARKS[decimal], USUAL[sheet.delimiter]
        self.decimals: dict[str, set[str]] = {name: set() for name in names}  # by column: the marks seen
        self.groupers: dict[str, set[str]] = {name: set() for name in names}  # and those between thousands
        for name in names:
            for cell in (row.cells.get(name, "") for row in sheet.rows):
                if len(found := readings(cell)) == 1:
                    self.decimals[name] |= found.keys()
                    self.groupers[name] |= {
                        OTHER[mark] for mark in found if OTHER[mark] in cell.translate(NARROW)
                    }
        self.anywhere = set().union(*self.decimals.values()) or ({"."} if sheet.delimiter == "," else set())

    def read(self, name: str, cell: str) -> float:
        found = readings(cell)
        if not found or not all(map(math.isfinite, found.values())):
            raise ValueError(f"{name} is {cell!r}, which is not a plain number")
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        if mark := self.given or self.decimal_mark(name, "." if "." in cell.translate(NARROW) else ","):
            return found[mark]
        ways = " or ".join(f"{found[mark]:.12g} (--decimal {word})" for word, mark in MARKS.items())
        raise ValueError(f"{name} is {cell!r}, which could be {ways}: say which")

    def decimal_mark(self, name: str, seen: str) -> str | None:
        """Other columns count for less: they may be as `ask` wrote them, and this one as a person types."""
        here = self.decimals[name]
        if here == {seen} or (not here and self.anywhere == {seen} and seen in self.usual):
            return seen
        return OTHER[seen] if here == {OTHER[seen]} and seen in self.groupers[name] else None
