"""The scheduler: whose turn it is, among the guide and the lanes."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...model.kernels.draws import Array
from ..protocol import round_up
from ..strategy import Brief, Scores
from . import continuous, discrete
from .archive import Archive, digests
from .front import Tradeoff
from .guide import Guide
from .runner import Source
from .trials import CHEAP_BATCH


def usual_lanes(archive: Archive) -> Sequence[Source]:
    layout = archive.layout
    return discrete.lanes(archive) if layout.whole[layout.free].any() else continuous.lanes(archive)


class Auto:
    """The guide gets the share of the evaluations that it claims, and the lanes split the rest by weight."""

    def __init__(
        self,
        brief: Brief,
        rng: np.random.Generator,
        lanes: Callable[[Archive], Sequence[Source]] = usual_lanes,
    ) -> None:
        self.brief, self.archive = brief, Archive(brief, rng)
        self.starts = brief.starts if len(self.archive.layout.free) else self.archive.best_row[None]
        self.guide = Guide(self.archive) if len(self.archive.layout.free) else None
        self.tradeoff = Tradeoff(self.archive, lanes) if self.guide and brief.goals > 1 else None
        self.lanes = [self.tradeoff] if self.tradeoff else lanes(self.archive) if self.guide else []
        self.owed = [0.0] * (len(self.lanes) + 1)  # evaluations due to each lane, and last to the guide
        self.names: dict[int, int] = {}  # the digest of each pending trial
        # Real columns with one goal come in generations and gradients, which need no filling up.
        self.fewest = CHEAP_BATCH if brief.cheap and (brief.goals > 1 or self.archive.layout.discrete) else 1
        self.ended: str | None = None
        for trial, row in brief.waiting:
            self.expect(trial, row)

    @property
    def model(self) -> object:
        return self.archive.shown

    def ask(self, first: int, n: int | None) -> Array:
        with np.errstate(all="ignore"):  # the parts test their results instead
            parts = self.gather(n)
        rows = parts[0] if len(parts) == 1 else np.concatenate([self.archive.rows[:0], *parts])
        self.names.update(enumerate(list(self.archive.out)[len(self.names) :], first))
        if not self.names:
            self.ended = "exhausted"
        return rows

    def expect(self, trial: int, row: Array) -> None:
        """Count as pending a row that someone else is evaluating, so that no proposal comes near it."""
        if (name := digests(row[None])[0]) not in self.archive.out:
            self.names[trial], self.archive.out[name] = name, row

    def gather(self, n: int | None) -> list[Array]:
        """The starts, then the turns, then whatever fills the batch. Without n, one turn sets the size."""
        archive, batch, cheap = self.archive, self.brief.batch, self.brief.cheap
        if n is None and batch > 1 and not cheap:
            n = batch
        parts: list[Array] = []
        if len(self.starts):
            self.starts = archive.unseen(self.starts)
            self.hand_out(parts, self.starts[:n])
        idle: set[int] = set()
        while self.guide:
            if n is None and parts:
                n = round_up(max(len(parts[0]), self.fewest), batch)
            if (room := n and n - sum(map(len, parts))) == 0:
                break
            if len(idle) == len(self.owed):
                self.hand_out(parts, archive.anywhere(room or 1))
                break
            self.hand_out(parts, self.turn(room, idle))
        return parts

    def hand_out(self, parts: list[Array], rows: Array) -> None:
        if len(rows):
            parts.append(rows)
            self.archive.out.update(zip(digests(rows), rows, strict=True))

    def turn(self, room: int | None, idle: set[int]) -> Array:
        """Rows from whoever is owed the most, and is not `idle`. The guide stands in for them all."""
        assert self.guide
        shares, owed, last = self.shares(), self.owed, len(self.lanes)
        for j in idle:
            shares[j] = 0
        k, most, total = last, -math.inf, sum(shares)
        for j, share in enumerate(shares):
            if share > 0 and owed[j] + share > most:
                k, most = j, owed[j] + share
        size = room and (max(1, round(room * shares[k] / total)) if total else room)
        if k < last:
            rows = self.lanes[k].propose(size)
        elif last not in idle:
            size = size or (CHEAP_BATCH if self.brief.cheap else 1)
            rows = self.archive.unseen(self.guide.propose(size))[:size]
        else:
            idle.update(range(last))
            return self.archive.rows[:0]
        if not len(rows):
            idle.add(k)
        elif total:  # whoever has nothing to give earns nothing
            self.owed = [due + len(rows) * (share / total) for due, share in zip(owed, shares, strict=True)]
            self.owed[k] -= len(rows)
        return rows

    def shares(self) -> list[float]:
        """Of the next evaluations: each lane's, and last the guide's."""
        assert self.guide
        weights, claim = [lane.weight() for lane in self.lanes], self.guide.share()
        claim /= claim + (1 - claim) * self.archive.urgency
        claim = self.tradeoff.claim(claim) if self.tradeoff else claim
        scale = (1 - claim) / (sum(weights) or 1)
        return [weight * scale for weight in weights] + [claim]

    def tell(self, trials: Sequence[int], rows: Array, scores: Scores) -> None:
        if not len(rows):
            return
        if scores.slack is not None and not len(scores.slack):  # each limit is (None, None)
            scores = scores._replace(excess=None, slack=None)
        archive, told = self.archive, digests(rows)
        asked = list(map(self.names.pop, trials, told))
        with np.errstate(all="ignore"):
            archive.add(rows, scores, told)
            if asked != told:  # a row that was measured a little off is not asked for again
                archive.places.update(zip(asked, range(archive.size - len(rows), archive.size), strict=True))
            archive.out = {name: archive.out[name] for name in self.names.values()} if self.names else {}
            for lane in self.lanes:
                lane.hear(asked, scores)
            if self.guide:
                self.guide.learn(rows, scores)
