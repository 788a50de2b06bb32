"""On a noisy f, `fun` is a mean that luck does not flatter, and every way of reading a run agrees on it."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.random import default_rng

from lualike import INT, Search, maximize, minimize, read_journal
from lualike.run.goal import Goal
from lualike.run.outcomes import Outcomes
from lualike.run.result import with_error
from lualike.run.watchful import Watchful

SQUARE = [(-5, 5), (-3, 7)]


def bowl(x):
    return float(np.sum((x - 1.3) ** 2)) / 10


def noisy_bowl(x, trial):
    return bowl(x) + default_rng(trial).normal()


def answer_of(result):
    return result.x.tolist(), result.fun, result.stderr, result.repeats


def books_after(cells, costs, order=None):
    books = Watchful(Goal(), noisy=True)
    for k in order or range(len(cells)):
        books.see(Outcomes([k], np.array([[cells[k]]], float), np.array([costs[k]], float)))
    pick, _, _, repeats = books.snapshot()()
    return pick.rows.item(), pytest.approx(pick.values.item()), repeats


@pytest.mark.parametrize("space", [[(0, 1)], [INT(0, 3)]], ids=["real", "whole"])
def test_on_pure_noise_fun_is_unbiased_and_two_stderrs_cover_the_truth(space):
    """Every point is as good as any other, so all that a search can find is luck."""
    found = []
    for seed in range(70):
        search, rng = Search(space, seed=seed), default_rng(seed)
        for budget in 9, 24:
            result = search.run(lambda x, rng=rng: rng.normal(), budget=budget)
            found.append([result.fun, abs(result.fun) < 2 * result.stderr, result.stderr, result.costs.min()])
    bias, covered, stderr, luckiest = np.mean(found, axis=0)
    assert abs(bias) < 0.25 and covered >= 0.9 and stderr < 1 and luckiest < -1.4


def test_the_answer_is_the_latest_block_in_whatever_order_its_trials_end():
    cells, costs = [1, 2, 2, 2, 3, 4, 4, 4, 5], [0, 1, 2, 3, 0, 2, 3, 4, 0]
    assert books_after(cells, costs) == books_after(cells, costs, [8, 7, 5, 6, 4, 1, 3, 2, 0]) == (4, 3, 3)


def test_the_mean_takes_every_evaluation_of_the_point_since_its_first_block_began():
    assert books_after([2, 0, 2, 2, 2, 0, 2, 0, 2, 2, 2], [-1, 9, 0, 1, 2, 9, 3, 9, 4, 5, 6]) == (2, 3, 7)


def test_a_block_that_is_plainly_worse_is_passed_over():
    cells, costs = [1, 1, 1, 2, 2, 2, 3, 3, 3], [0, 1, 2, 50, 51, 52, 60, 61, 62]
    assert books_after(cells[:6], costs) == (1, 1, 3)
    assert books_after(cells, costs) == (1, 1, 3)


@pytest.mark.parametrize(("earlier", "least", "most"), [([0, 0.1, 90], 10, 50), ([50, 100, 150], 0.05, 0.5)])
def test_an_earlier_block_widens_the_error_only_if_it_was_at_the_same_level(earlier, least, most):
    books, rows = Watchful(Goal(), noisy=True), np.repeat([[1.0], [2]], 3, axis=0)
    books.see(Outcomes(range(6), rows, np.array([*earlier, -0.1, 0, 0.1])))
    assert least < books.snapshot()().stderr < most


def test_a_point_that_is_better_than_luck_can_explain_is_the_answer_until_it_proves_a_fluke():
    cells, costs = [1, 1, 1, 2, 3, 2, 4], [67.4, 66.4, 66.5, 55, 64, 67, 55]
    assert books_after(cells[:5], costs) == (2, 55, 1)
    assert books_after(cells[:6], costs)[0] == books_after(cells, costs)[0] == 1


def test_told_replicates_are_averaged_and_can_beat_the_answer_of_a_run():
    search = Search([INT(1, 3)], direction="max")
    search.tell([[1], [1], [1], [2], [3], [3]], [66, 67, 66.5, 50, 95, 96])
    assert answer_of(search.result) == ([3], 95.5, pytest.approx(math.sqrt(5) / 2), 2)
    search = Search(SQUARE, seed=0)
    search.run(noisy_bowl, budget=30)
    search.tell([[4, 4]] * 3, [-21, -20, -19])
    assert (search.result.x.tolist(), search.result.fun, search.result.repeats) == ([4, 4], -20, 3)


def test_lucky_outliers_do_not_become_the_answer():
    def f(x, trial):
        return noisy_bowl(x, trial) - 40 * (trial % 19 == 10)

    search = Search(SQUARE, seed=0)
    assert min(search.run(f, budget=budget).fun for budget in range(40, 100)) > -15


def test_a_block_leaves_out_its_failures():
    assert books_after([1, 1, 1, 2, 2, 2], [1, math.nan, 2, 0, math.nan, math.nan]) == (1, 1.5, 2)


@pytest.mark.parametrize(
    ("sizes", "answer"), [([0, 2, 2, 2], 1), ([0.9, 2, 3, 4], 2)], ids=["exact", "noisy"]
)
def test_one_evaluation_within_a_limit_beats_a_block_outside_it_only_if_the_limit_is_exact(sizes, answer):
    goal = Goal("cost", constraints={"size": (None, 1)})
    books, returned = Watchful(goal, noisy=True), [{"cost": k, "size": size} for k, size in enumerate(sizes)]
    books.see(goal.outcomes(None, range(4), np.array([[1.0], [2], [2], [2]]), returned))
    assert (books.snapshot()().pick.rows.item(), books.missed()) == (answer, 0 if answer == 1 else 2)


def test_before_any_block_the_error_is_unknown_and_the_result_says_so():
    search = Search(SQUARE, noisy=True)
    search.tell([[0, 0], [1, 1], [2, 2]], [1, 2, 3])
    result = search.result
    assert (result.fun, result.success) == (1, True) and math.isnan(result.stderr)
    assert "luckiest" in str(result)


def test_a_journal_a_resumed_run_and_ask_and_tell_agree_with_a_plain_run(tmp_path):
    plain, path = minimize(noisy_bowl, SQUARE, budget=50, seed=0), tmp_path / "run.jsonl"
    for budget in 6, 23, 50:
        resumed = minimize(noisy_bowl, SQUARE, budget=budget, seed=0, journal=path)
    search = Search(SQUARE, seed=0)
    for trial in range(50):
        (x,) = search.ask()
        search.tell(x, noisy_bowl(x, trial))
    assert plain.stderr > 0 and plain.costs.tolist() == [noisy_bowl(e.x, e.trial) for e in plain.history]
    assert answer_of(plain) == answer_of(resumed) == answer_of(read_journal(path)) == answer_of(search.result)


def test_a_run_out_of_lockstep_agrees_with_its_journal(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        result = minimize(noisy_bowl, SQUARE, budget=60, workers=pool, batch=4, journal=tmp_path / "j")
    assert result.repeats > 1 and answer_of(result) == answer_of(read_journal(tmp_path / "j"))


def test_two_searches_that_share_a_journal_agree(tmp_path):
    searches = [Search(SQUARE, seed=0, journal=tmp_path / "j") for _ in range(2)]
    for turn in range(15):
        asked = [search.ask(1)[0] for search in searches]
        for k in 1, 0:
            searches[k].tell([asked[k]], [noisy_bowl(asked[k], 2 * turn + k)], trials=[2 * turn + k])
    assert searches[0].result.repeats > 1 and answer_of(searches[0].result) == answer_of(searches[1].result)


def test_the_journal_of_a_taught_method_is_read_as_that_method_saw_it(tmp_path):
    result = minimize(noisy_bowl, [INT(0, 1)], method="random", budget=30, seed=0, journal=tmp_path / "j")
    assert answer_of(result) == answer_of(read_journal(tmp_path / "j"))


def test_the_target_applies_to_the_estimate():
    out_of_reach = minimize(noisy_bowl, SQUARE, noisy=True, target=-1, budget=80, seed=0)
    assert out_of_reach.reason == "budget" and out_of_reach.costs.min() < -1
    met = maximize(lambda x, trial: -noisy_bowl(x, trial), SQUARE, noisy=True, target=-1, budget=200, seed=0)
    assert met.reason == "target" and met.fun >= -1 and met.repeats >= 30


def test_the_measures_are_means_too():
    def f(x, trial):
        return {"loss": noisy_bowl(x, trial), "trial": trial, "pair": [trial, 1], "epochs": 7, "host": "a"}

    result = minimize(f, SQUARE, goal="loss", budget=7, seed=0, noisy=True)
    measures = result.measures
    assert (measures["loss"], measures["epochs"], measures["host"]) == (result.fun, 7, "a")
    assert [measures["trial"], *measures["pair"]] == pytest.approx([5, 5, 1])


def test_the_printed_result_and_the_bar_show_the_error(capsys):
    result = minimize(noisy_bowl, SQUARE, budget=20, seed=0, progress=True)
    shown = with_error(result.fun, result.stderr)
    assert f"{shown} (the mean of {result.repeats} evaluations)" in str(result)
    assert f"best {shown}" in capsys.readouterr().err


def test_a_value_is_shown_to_the_place_of_its_errors_second_digit():
    assert with_error(12.3456, 0.0412) == "12.346 +/- 0.041"
    assert with_error(1234.5, 210) == "1234 +/- 210"
    assert with_error(1.23456e-9, 2e-12) == "1.2346e-09 +/- 2.0e-12"
    assert with_error(0.1, 0) == with_error(0.1, math.nan) == "0.1"


def test_noise_that_whole_blocks_share_widens_the_error():
    def stderr_after(levels):
        books, rows = Watchful(Goal(), noisy=True), np.repeat(np.arange(6.0), 3)[:, None]
        books.see(Outcomes(range(18), rows, np.add.outer(levels, [-1.0, 0, 1]).ravel()))
        return books.snapshot()().stderr

    assert stderr_after([0] * 6) == stderr_after([5, 4, 3, 2, 1, 0]) < stderr_after([0, 2] * 3) / 1.5


def test_a_lucky_run_without_losses_does_not_unseat_the_answer():
    risky = [*[(1, 0), (1, 100), (2, 0.1), (1, 0.1)], *[(2, 0), (3, 9)] * 6]
    cells, costs = zip(*risky, (4, 3), (4, 3.1), (4, 2.9), strict=True)
    assert books_after(cells, costs) == (4, 3, 3)
