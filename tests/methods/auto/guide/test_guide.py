"""What the guide does for a search: short runs, failures, batches, conditions, limits and several goals."""

import math
import warnings
import zlib

import numpy as np
import pytest

from lualike import DATA, INT, NUM, REAL, SYM, WHEN, Search, minimize
from lualike.methods.auto.archive import Archive, digests
from lualike.methods.auto.guide import Guide, memory
from lualike.methods.strategy import Brief, Scores
from lualike.model.kernels.packed import pack

every_seed = pytest.mark.parametrize("seed", range(3))
UNIT = [REAL(0, 1)] * 4
BEST = np.array([0.75, 0.3, 0.6, 0.2])


def bowl(x):
    return float(np.sum((x - BEST) ** 2))


def jitter(x):
    """From 0 to 1. It is the same at the same point, and unrelated at any other."""
    return zlib.crc32(np.array(x, float).tobytes()) / 2**32


class Alone:
    """The guide without the lanes. f takes a row, and gives the goals and then the excess over each limit."""

    def __init__(self, f, space, seed, goals=1, allowed=None):
        brief = Brief(pack(DATA(space)), np.empty((0, len(space))), 1, False, allowed, goals=goals)
        self.f, self.goals, self.archive = f, goals, Archive(brief, np.random.default_rng(seed))
        self.guide = Guide(self.archive)

    def tell(self, rows):
        values, m = np.array([*map(self.f, rows)], float).reshape(len(rows), -1), self.goals
        limits = (values[:, m:], np.zeros(values.shape[1] - m)) if values.shape[1] > m else ()
        scores = Scores(values[:, 0], values[:, :m] if m > 1 else None, None, *limits)
        self.archive.add(rows, scores, digests(rows))
        self.guide.learn(rows, scores)

    def run(self, budget):
        while self.archive.count < budget:
            self.tell(self.guide.propose(1))
        return self.archive


def closest(rows):
    gaps = np.linalg.norm(np.array(rows)[:, None] - rows, axis=2)
    return gaps[np.triu_indices(len(gaps), 1)].min()


@every_seed
class TestShortRuns:
    def test_five_floats_of_a_made_up_rough_loss_are_tuned_without_near_duplicates(self, seed):
        """It levels off, and any tiny change moves it at random. tests/bench/tuning.py has real LightGBM."""
        best = np.random.default_rng(seed).uniform(0.1, 0.9, 5)

        def loss(x):
            return 1 - math.exp(-np.dot([6, 3, 1, 1, 0.2], (x - best) ** 2)) + 0.02 * jitter(x)

        result = minimize(loss, [(0, 1)] * 5, budget=30, seed=seed, noisy=False)
        assert result.fun < 0.1  # the median of random search is 0.19
        assert closest([item.x for item in result.history]) > 0.002

    def test_a_minimum_at_the_very_end_of_a_range_is_found(self, seed):
        def loss(x):
            return math.log(1e-4 + x[0]) / 10 + (x[1] - 0.3) ** 2 + math.log(1.01 - x[2]) / 10

        assert Alone(loss, UNIT, seed).run(25).best_row[[0, 2]].tolist() == [0, 1]

    def test_a_column_with_no_bounds_raises_no_warning(self, seed):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            for space in {"v": NUM(1, 10), "k": INT(0, 50)}, {"v": NUM(1e9, 1e-3), "k": SYM([0, 7])}:
                assert minimize(lambda p: p["v"] ** 2 + p["k"], space, budget=12, seed=seed).success


@every_seed
class TestFailures:
    def test_it_learns_to_stay_on_the_working_side_of_a_wall(self, seed):
        archive = Alone(lambda x: bowl(x) if x[0] + x[1] < 1.1 else math.inf, UNIT, seed).run(45)
        assert archive.best < 0.01 and np.mean(archive.costs[20:] == math.inf) < 0.3

    def test_failures_at_random_do_not_drive_it_from_the_minimum(self, seed):
        assert Alone(lambda x: bowl(x) if jitter(x) > 0.2 else math.inf, UNIT, seed).run(45).best < 0.01


@pytest.mark.parametrize("centre", [[0.2, 0.2, 0.2], [0.75, 0.4, 0.55]])
def test_it_finds_a_working_point_at_least_as_often_as_random_search(centre):
    def f(x):
        return 0 if (abs(x - centre) < 0.2).all() else math.inf

    found = [Alone(f, UNIT[:3], seed).run(24).best == 0 for seed in range(40)]
    assert np.mean(found) > 1 - (1 - 0.4**3) ** 24


def test_it_proposes_only_rows_that_are_allowed():
    archive = Alone(bowl, UNIT, 0, allowed=lambda rows: rows[:, 0] < rows[:, 1]).run(30)
    assert (archive.rows[:, 0] < archive.rows[:, 1]).all() and archive.best < 0.12  # the least is 0.101


@every_seed
class TestBatches:
    def test_the_first_two_are_spread_out(self, seed):
        search = Search([(0, 1)] * 2, batch=6, seed=seed, noisy=False)
        first = search.ask()
        search.tell(first, [bowl(np.tile(x, 2)) for x in first])
        assert closest(first) > 0.15 and closest(search.ask()) > 0.02

    def test_pending_rows_keep_new_ones_away(self, seed):
        alone = Alone(bowl, UNIT, seed)
        archive = alone.run(12)
        unaware = [alone.guide.propose(1)[0] for _ in range(16)]
        for _ in range(16):
            rows = alone.guide.propose(1)
            archive.out.update(zip(digests(rows), rows, strict=True))
        assert closest(archive.pending) > max(0.015, 2 * closest(unaware))
        assert np.median([*map(bowl, archive.pending)]) < 0.25  # that of random rows is 0.5


def family(point):
    """The best family is poor but for a narrow band of its two columns. The worst is the same everywhere."""
    if point["family"] == "sharp":
        return 0.5 - 0.45 * math.exp(-8 * (point["a"] - 0.8) ** 2 - 3 * (point["b"] - 0.2) ** 2)
    if point["family"] == "flat":
        return 0.3
    return 0.2 + 0.1 * point["c"] if point["family"] == "mild" else 0.25 + 0.01 * point["k"]


OWN = {
    "a": ("sharp", REAL(0, 1)),
    "b": ("sharp", REAL(0, 1)),
    "c": ("mild", REAL(0, 1)),
    "k": ("few", INT(0, 3)),
}
FAMILY = {"family": SYM(["flat", "mild", "few", "sharp"])}


@every_seed
class TestFamilies:
    def test_each_has_a_fair_trial_and_no_model_is_paid_for_twice(self, seed):
        space = FAMILY | {name: WHEN({"family": parent}, col) for name, (parent, col) in OWN.items()}
        result = minimize(family, space, budget=40, seed=seed, noisy=False)
        assert len({tuple(item.x.items()) for item in result.history}) == 40
        assert result.x["family"] == "sharp"

    def test_the_first_trial_of_each_is_in_the_middle_of_its_ranges(self, seed):
        space = FAMILY | {name: WHEN({"family": parent}, col) for name, (parent, col) in OWN.items()}
        first = Search(space, batch=4, seed=seed).ask()
        assert len({point["family"] for point in first}) == 4
        assert {"family": "sharp", "a": 0.5, "b": 0.5} in first

    def test_none_is_dropped_on_one_poor_trial_even_without_conditions(self, seed):
        result = minimize(
            family, FAMILY | {name: col for name, (_, col) in OWN.items()}, budget=35, seed=seed
        )
        tried = [item.x["family"] for item in result.history]
        assert min(map(tried.count, FAMILY["family"].has)) >= 3


def test_a_widened_run_uses_what_it_has_measured_and_beats_starting_again(tmp_path):
    def f(x):
        return bowl(np.divide(x, 20))

    resumed, again = [], []
    for seed in range(3):
        options = {"seed": seed, "journal": tmp_path / f"{seed}.jsonl"}
        minimize(f, [INT(0, 9)] + [INT(0, 20)] * 3, budget=20, **options)
        resumed.append(minimize(f, [INT(0, 20)] * 4, budget=30, **options).fun)
        again.append(minimize(f, [INT(0, 20)] * 4, budget=10, seed=seed).fun)
    assert np.mean(resumed) < np.mean(again) / 4


def two_goals(x):
    """The front is concave, and lies where the last two cells are 0.6 and 0.2."""
    off = np.sum((x[2:] - BEST[2:]) ** 2)
    return np.array([x[0] + off, 1 - x[0] ** 2 + off])


@every_seed
class TestLimitsAndGoals:
    def test_it_finds_the_best_row_on_the_edge_of_a_small_feasible_region(self, seed):
        archive = Alone(lambda x: (bowl(x), x.sum() - 0.85), UNIT, seed).run(40)  # 2% of all rows meet this
        assert archive.best < 0.29  # the least is 0.253

    def test_it_spreads_rows_along_a_concave_front(self, seed):
        rows = Alone(two_goals, UNIT, seed, goals=2).run(40).rows
        near = rows[np.linalg.norm(rows[:, 2:] - BEST[2:], axis=1) < 0.15]
        assert np.diff(np.sort([0, *near[:, 0], 1])).max() < 0.3

    def test_a_limit_keeps_it_to_the_feasible_part_of_the_front(self, seed):
        rows = Alone(lambda x: (*two_goals(x), 0.5 - x[0]), UNIT, seed, goals=2).run(30).rows
        assert np.mean(rows[15:, 0] >= 0.5) > 0.7


def test_scaling_or_shifting_a_goal_or_scaling_a_limit_changes_nothing():
    def rows(scale, shift):
        return Alone(lambda x: np.append(two_goals(x), x[1] - 0.4) * scale + shift, UNIT, 0, 2).run(15).rows

    assert rows(1, 0) == pytest.approx(rows([1e6, 1e-3, 40], [-5e6, 0.1, 0]))


def test_its_memory_stays_small_and_keeps_the_best_row_but_no_twin_of_it():
    alone, rng = Alone(bowl, UNIT, 0), np.random.default_rng(0)
    alone.tell(np.vstack([rng.random((3000, 4)), BEST + 1e-6 * rng.random((50, 4))]))
    alone.run(3052)
    rows = alone.guide.memory.rows
    assert len(rows) <= memory.SIZE and bowl(rows[0]) == alone.archive.best and closest(rows) > 0.001
