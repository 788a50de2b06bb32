"""What keeps a program's costs comparable, within a run and through its journal's notes across runs."""

import hashlib
import os
import re
import threading
from contextlib import suppress
from typing import Any

from ...run.journal.journal import Journal
from ..summary import shortened, shown
from .costline import Reading, Unreadable

LARGEST_READ = 2**24  # bytes; of a larger file only this much, and its size, go into its digest
PATH = re.compile(r"[^\s\"'`;|&<>()=,]+")  # a word of a script


class Provenance:
    """The notes are "cost" (timed or printed), "line" (how it is printed) and "files" (what gives it)."""

    def __init__(self, journal: Journal | None, words: list[str], match: str | None, timed: bool) -> None:
        self.journal, self.match, self.cost = journal, match, "time" if timed else "stdout"
        self.unsaved: dict[str, Any] = {}
        self.lock, self.worked = threading.Lock(), False
        self.check_cost()
        named = {*words, *PATH.findall(" ".join(words))}
        self.files, known = digests(named) if journal else {}, self.notes.get("files", {})
        self.edited = [name for name in sorted(named & known.keys()) if self.files.get(name) != known[name]]
        self.edition = self.notes.get("edition", "")  # it changes only when a known file does
        if self.edited:
            self.edition = " ".join(self.files.get(name, "gone") for name in self.edited)
        self.fingerprint = repr((words, match, timed, self.edition))

    @property
    def notes(self) -> dict[str, Any]:
        return self.journal.replay.notes if self.journal else self.unsaved

    def note(self, **notes: Any) -> None:
        if news := {key: value for key, value in notes.items() if self.notes.get(key) != value}:
            self.journal.note(**news) if self.journal else self.notes.update(news)

    def check_cost(self) -> None:
        """Seconds must never be ranked against printed costs."""
        if self.journal and self.notes.get("cost", self.cost) != self.cost:
            holds, advice = ("printed costs", "drop") if self.cost == "time" else ("times", "add")
            raise ValueError(
                f"the journal {self.journal.path} holds {holds}: {advice} --time, or choose another file"
            )

    def succeeded(self, reading: Reading | None) -> None:
        """Refuse a cost that cannot be compared with the earlier ones. The first is noted for the rest."""
        with self.lock:
            self.check_cost()
            if reading:
                self.check_line(reading)
            if not self.worked:  # a file that has changed by now is one that the program writes
                same = dict(sorted(digests({*self.files}).items() & self.files.items()))
                self.note(cost=self.cost, files=same, edition=self.edition)
                self.worked = True

    def check_line(self, reading: Reading) -> None:
        """1.2s must not beat 900ms. Another --match takes other text, so it starts afresh."""
        first = self.notes.get("line")
        if not first or first["match"] != self.match:
            self.note(line={"match": self.match, "around": reading.around, "text": shortened(reading.line)})
        elif first["around"] != reading.around:
            mend = "point to it with --match"
            if self.match:
                mend = "if the word after it is no unit, end the pattern with ' ?'"
            raise Unreadable(
                f"the text around the cost changed from {shown(first['text'])} to {shown(reading.line)}, "
                f"so it may mean something else: print every cost alike and in one unit, or {mend}"
            )


def digests(names: set[str]) -> dict[str, str]:
    """Of those that name a file, such as a script or its data."""
    found = {}
    for name in filter(os.path.isfile, sorted(names)):
        if not os.path.abspath(name).startswith(("/dev/", "/proc/", "/sys/")):
            with suppress(OSError), open(name, "rb") as file:
                content = b"%d " % os.path.getsize(name) + file.read(LARGEST_READ)
                found[name] = hashlib.sha256(content).hexdigest()[:16]
    return found
