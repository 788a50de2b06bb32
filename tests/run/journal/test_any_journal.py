"""Laws that hold whatever happens to a journalled search, and whatever is in its file."""

import json
import os
import signal
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from drive import SMALL_CEM
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from lualike import INT, Search, read_journal

SPACE = {"a": (-5, 5), "n": INT(0, 9)}
EDITS = {
    "an old copy": lambda now, old: old,
    "twice over": lambda now, old: now + now,
    "CRLF": lambda now, old: now.replace(b"\r", b"").replace(b"\n", b"\r\n"),
    "a torn line": lambda now, old: now + b'{"i": 3, "x": {"a',
}


def cost(p):
    return (p["a"] - 1) ** 2 + p["n"]


class Objective:
    """The same objective in every run. Hooks make something happen during an evaluation."""

    def __init__(self):
        self.finished, self.hooks = [], []

    def __fingerprint__(self):
        return "cost"

    def __call__(self, p):
        if self.hooks:
            self.hooks.pop()()
        self.finished.append((p["a"], p["n"]))
        return cost(p)


class Story(RuleBasedStateMachine):
    @initialize(method=st.sampled_from(["auto", "random", "ras", SMALL_CEM]), seed=st.integers(0, 3))
    def begin(self, method, seed):
        self.folder = tempfile.TemporaryDirectory()
        self.path, self.f = Path(self.folder.name) / "j", Objective()
        self.options = {"method": method, "seed": seed, "lockstep": seed % 2 == 0, "noisy": False}
        self.priors = 0
        self.resume(False)
        self.run(1, 1)

    def teardown(self):
        self.folder.cleanup()

    @rule(reseed=st.booleans())
    def resume(self, reseed):
        self.options["seed"] += reseed
        self.search = Search(SPACE, journal=self.path, **self.options)

    @rule(n=st.none() | st.integers(1, 3))
    def ask(self, n):
        self.search.ask(n)

    @precondition(lambda self: self.search.waiting)
    @rule(pick=st.integers(0, 99), rounded=st.booleans(), twice=st.booleans())
    def tell(self, pick, rounded, twice):
        waiting = self.search.waiting
        trial = list(waiting)[pick % len(waiting)]
        point = waiting[trial] | ({"a": round(waiting[trial]["a"], 2)} if rounded else {})
        value = self.f(point)
        for _ in range(1 + twice):
            self.search.tell(point, value, trials=trial)

    @rule()
    def tell_an_old_list_with_one_more(self):
        self.priors += 1
        points = [{"a": 4 + k / 1024 + 1e-7, "n": 9} for k in range(self.priors)]
        self.f(points[-1])
        self.search.tell(points, list(map(cost, points)), trials=[None] * len(points))

    @rule(more=st.integers(1, 8), workers=st.sampled_from([1, 3]))
    def run(self, more, workers):
        budget = len(self.f.finished) + more
        with ThreadPoolExecutor(workers) as threads:
            assert (
                self.search.run(self.f, budget=budget, workers=threads if workers > 1 else 1).nfev == budget
            )

    def during_a_run(self, after, hook):
        self.f.hooks[:] = [hook, *[int] * after]
        self.run(after + 2, 1)

    @rule(after=st.integers(0, 3))
    def interrupt(self, after):
        with pytest.raises(KeyboardInterrupt):
            self.during_a_run(after, lambda: signal.raise_signal(signal.SIGINT))

    @rule(after=st.integers(0, 3))
    def kill(self, after):
        """A kill leaves the file as it is during an evaluation, and nothing in memory."""

        def die():
            left.append(self.path.read_bytes())
            raise SystemExit

        left = []
        with pytest.raises(SystemExit):
            self.during_a_run(after, die)
        self.path.write_bytes(left[0])
        self.resume(False)

    @rule(after=st.integers(0, 3), edit=st.sampled_from(list(EDITS)), by_rename=st.booleans())
    def edit_during_a_run(self, after, edit, by_rename):
        def save():
            data, target = (
                EDITS[edit](self.path.read_bytes(), old),
                self.path.with_name("k" if by_rename else "j"),
            )
            target.write_bytes(data)
            os.replace(target, self.path)

        old = self.path.read_bytes()
        self.during_a_run(after, save)

    @rule()
    def refuse_another_objective(self):
        with pytest.raises(ValueError, match="not the one"):
            self.search.run(lambda p: cost(p) - 100, budget=len(self.f.finished) + 3)

    @invariant()
    def every_finished_evaluation_counts_once_and_the_best_is_this_objectives(self):
        for result in self.search.result, read_journal(self.path):
            assert Counter((item.x["a"], item.x["n"]) for item in result.history) == Counter(self.f.finished)
            assert len({item.trial for item in result.history}) == result.nfev == len(self.f.finished)
            assert result.fun == cost(result.x) == min(result.costs)


TestStory = Story.TestCase
TestStory.settings = settings(max_examples=40, stateful_step_count=16)

FIXTURES = [(Path(__file__).parents[2] / "data" / f"journal-v{v}.jsonl").read_bytes() for v in (1, 2)]
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 40)
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["index", "label", "float"]), inner)
    ),
    max_leaves=4,
)


def read(data):
    """The Result, or None for a refusal that names the file. A search opens or refuses it in the same way."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "j").write_bytes(data)
        try:
            result = read_journal(path)
            Search(
                result.space,
                goal=result.goals or None,
                direction=result.direction,
                method="cem",
                journal=path,
            )
        except ValueError as refusal:
            assert str(path) in str(refusal)
            return None
        finally:
            assert path.read_bytes() == data
    assert len(result.history) == len(result.table()["seconds"]) == result.nfev and repr(result)
    return result


@settings(max_examples=150)
@given(st.sampled_from(FIXTURES), st.data())
def test_any_value_anywhere_in_a_line_is_read_or_refused_and_spoils_no_other_evaluation(data, draws):
    lines = list(map(json.loads, data.splitlines()))
    holder = line = draws.draw(st.sampled_from(lines))
    while True:
        key = draws.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and draws.draw(st.booleans())):
            break
        holder = holder[key]
    evaluation, holder[key] = "i" in line, draws.draw(anything)
    if (result := read("\n".join(map(json.dumps, lines)).encode())) and evaluation:
        assert (Counter(map(str, read(data).costs)) - Counter(map(str, result.costs))).total() <= 1


@given(st.sampled_from(FIXTURES), st.integers(0, 4000), st.integers(0, 9), st.binary(max_size=4))
def test_any_bytes_anywhere_are_read_or_refused(data, at, cut, junk):
    at %= len(data)
    if result := read(data[:at] + junk + data[at + cut :]):
        assert result.nfev >= read(data).nfev - 2
