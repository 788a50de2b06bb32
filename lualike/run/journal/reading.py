"""Reading a journal without its space, its objective or its lock."""

import io
from contextlib import suppress

import numpy as np

from ...methods.random_search import random_search
from ...model.space import Space
from ..driver import Driver
from ..plan import Plan
from ..storage import Storage
from .columns import rebuild
from .header import checked, goal_of
from .lines import MALFORMED, MARK, Event, Reader, lines_of, opened
from .replay import Replay


def last_header(path: str) -> Event:
    """The header of the latest chapter, or a refusal."""
    with opened(path, "rb") as file:
        first = next(Reader(path).events(file), None)
        if first is None:
            raise ValueError(f"{path} is empty: it is not a lualike journal, or its run has not begun")
        headers = [checked(path, first[1])]
        for line in lines_of(file, 0):
            if MARK.encode() in line:
                with suppress(ValueError):  # a replay will say what is wrong with it
                    headers += [checked(path, event) for _, event in Reader(path).events(io.BytesIO(line))]
    return max(headers, key=lambda header: header.get("chapter", 0))


def read_back(path: str) -> Storage:
    """Everything on record, in the space of the latest chapter."""
    header = last_header(path)
    try:
        space = Space(rebuild(header["space"]))
        plan = Plan(space, goal_of(header), header["seed"], np.empty((0, space.layout.d)))
        noisy = bool(header["noisy"]) if "noisy" in header else None
        plan = plan._replace(noisy=noisy, method=None if header.get("method") == "auto" else random_search)
        replay = Replay(path, Driver(plan), None, seeded=False)
    except MALFORMED as error:
        raise ValueError(f"the header of the journal {path} is damaged: {error}") from None
    replay.fixed["space"] = replay.codec.columns = header["space"]  # stand-ins have other digests
    with opened(path, "rb") as file:
        replay.apply(Reader(path).events(file))
    return Storage(replay.driver)
