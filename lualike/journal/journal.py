"""A search's journal: check that it belongs to this search, resume from it, and append to it."""

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..draws import Array
from ..driver import Driver
from ..methods import NAMED
from ..result import Result
from ..space import Space
from .codec import VERSION, Codec, Entries, dumps, header_of, label, rebuild
from .file import JournalFile, parse
from .replay import inherit


class Journal:
    def __init__(self, path: str | os.PathLike[str], space: Space, direction: str, method: Any) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal must be a file's path, got {path!r}")
        self.file, self.codec, self.direction = JournalFile(path), Codec(space), direction
        self.method = method if isinstance(method, str) else label(method)
        self.recorded: dict[str, Any] = {}  # the settings as the file has them
        self.current: dict[str, Any] = {}  # and as the search has them
        self.changed = False
        self.restarted_at = 0

    def read(self) -> Entries | None:
        if not (lines := self.file.read()):
            return None
        path, header = self.file.path, header_of(self.file.path, lines)
        if header["direction"] != self.direction:
            raise ValueError(
                f"the journal {path} has direction {header['direction']!r}, not {self.direction!r}: "
                "use that direction, or another file"
            )
        for j, (theirs, ours) in enumerate(
            zip_longest(header["space"], self.codec.columns, fillvalue="nothing")
        ):
            if theirs != ours:
                raise ValueError(
                    f"the journal {path} is for another space: its column {j} is {theirs}, not {ours}. "
                    "Use that space, or another file"
                )
        entries = self.codec.entries(path, lines)
        self.recorded, self.restarted_at = entries.settings, entries.restart
        return entries

    def settings(self, driver: Driver) -> dict[str, Any]:
        start = None if driver.start is None else self.codec.points(driver.start[None])[0]
        return {
            "method": self.method,
            "seed": driver.seed,
            "batch": driver.batch,
            "start": start,
            "vectorized": driver.cheap,
        }

    def begin(self, driver: Driver) -> None:
        """Call with the file held. Writes the header, and anything that a full disk held up."""
        self.current = self.settings(driver)
        header = ""
        if not self.recorded:
            self.recorded = self.current
            fixed = {"lualike_journal": VERSION, "space": self.codec.columns, "direction": self.direction}
            header = dumps(fixed | self.current) + "\n"
        self.changed = any(self.recorded.get(key) != value for key, value in self.current.items())
        self.file.append(header)

    def lines(
        self,
        driver: Driver,
        positions: Sequence[int],
        rows: Array,
        values: Sequence[float],
        notes: dict[str, Any],
    ) -> str:
        """The first line after a change of settings, or a restart, also says so."""
        if not self.changed and driver.restarted_at == self.restarted_at:
            return self.codec.lines(positions, rows, values, notes)
        news = {"search": self.current, "restart": driver.restarted_at}
        self.recorded, self.restarted_at, self.changed = self.current, driver.restarted_at, False
        first = self.codec.lines(positions[:1], rows[:1], values[:1], notes | news)
        return first + self.codec.lines(positions[1:], rows[1:], values[1:], notes)

    def write(
        self, driver: Driver, indices: Sequence[int], values: Sequence[float], caught: BaseException | None
    ) -> None:
        """Append finished rows of the open batch."""
        notes = {} if caught is None else {"error": f"{type(caught).__name__}: {caught}"}
        positions = [driver.base + i for i in indices]
        self.file.append(self.lines(driver, positions, driver.rows.take(indices, 0), values, notes))


def read_journal(path: str | os.PathLike[str]) -> Result:
    """The Result that a journal holds so far. It takes no lock, so the run may still be going."""
    name = os.fspath(path)
    lines, _ = parse(name, Path(path).read_bytes())
    header = header_of(name, lines)
    try:
        space = Space(rebuild(header["space"]))
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"the header of the journal {name} is damaged: {error}") from None
    entries = Codec(space).entries(name, lines)
    sign = 1 if header["direction"] == "min" else -1
    driver = Driver(space, NAMED["random"], entries.settings["seed"], None, sign, cheap=False, keep=True)
    inherit(driver, entries, len(entries.positions))
    return driver.result(None)
