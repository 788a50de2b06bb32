"""Journals of format 1 may hold points that f never saw: the adapter then mirrored them at a lone bound.

The file does not say where those bounds were. But of its points only the best can become the answer, so it
is enough to try that one again.
"""

import math
import os
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from ...run.journal.lines import MARK, Reader, opened
from ...run.journal.objectives import SAME
from ...run.readings import number_in
from ...run.result import Result


def suspects(path: str) -> set[int]:
    """The trials that were written in format 1, if any column had no range."""
    with opened(path, "rb") as file:
        events = (event for _, event in Reader(path).events(file))
        header = next(events, {})
        if header.get(MARK) != 1 or all(column["type"] != "NUM" for column in header["space"]):
            return set()
        return {event["i"] for event in takewhile(lambda event: MARK not in event, events) if "i" in event}


def check_best_point(journal: str | os.PathLike[str], resumed: Result, f: Callable[..., Any]) -> None:
    best, path = resumed.best, os.fspath(journal)
    if best and best.trial in suspects(path):
        again = number_in(f(best.x.copy()))
        if not math.isclose(again, best.fun, rel_tol=SAME):
            raise ValueError(
                f"the journal {path} has {best.fun} at its best point, {best.x.tolist()}, but f gives "
                f"{again}. Near a one-sided bound, release 0.1 wrote other points than f saw: "
                "use a new journal. If f is only noisy, pass the option trust_journal=True"
            )
