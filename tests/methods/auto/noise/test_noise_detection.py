"""With noisy=None, "auto" finds out whether f is noisy, and pays little to do so."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.random import default_rng

from lualike import INT, SYM, Search, minimize, read_journal

SQUARE = [(-5, 5), (-3, 7)]


def bowl(x):
    return float(np.sum((x - 1.3) ** 2))


def repeats_by(result):
    """For each n, how many of the first n evaluations were repeats."""
    seen = set()
    return np.array([n - len(seen) for n, e in enumerate(result.history, 1) if not seen.add(e.x.tobytes())])


@pytest.mark.parametrize(
    "f",
    [bowl, lambda x: round(bowl(x)), lambda x: float(x[0] > 2), lambda x: bowl(x) + math.sin(1e9 * x[0])],
    ids=["smooth", "rounded", "pass or fail", "rugged"],
)
def test_an_exact_f_costs_two_repeats_or_one_in_fifty_and_keeps_its_own_value(f):
    result = minimize(f, SQUARE, budget=260, seed=0)
    repeats = repeats_by(result)
    assert repeats[9] == 1 and (repeats <= np.maximum(2, np.arange(1, 261) / 50)).all()
    assert (result.fun, result.stderr, result.noisy) == (f(result.x), 0, False)
    assert result.fun == result.costs.min()


def test_noisy_false_repeats_nothing_and_reports_the_lowest_value():
    rng = default_rng(0)
    result = minimize(lambda x: bowl(x) + rng.normal(), SQUARE, budget=60, seed=0, noisy=False)
    assert (repeats_by(result)[-1], result.fun, result.stderr) == (0, result.costs.min(), 0)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_summing_in_another_order_is_not_noise(kind):
    rng, terms = default_rng(0), default_rng(1).random(1000)
    result = minimize(
        lambda x: rng.permutation(kind(terms * (1 + bowl(x)))).sum(), SQUARE, budget=110, seed=0
    )
    assert (result.noisy, result.stderr, result.fun) == (False, 0, result.costs.min())


@pytest.mark.parametrize(("offset", "sd"), [(0, 1e-7), (1e9, 1)])
def test_noise_is_seen_though_it_is_small_beside_the_values(offset, sd):
    rng = default_rng(0)
    assert minimize(lambda x: offset + bowl(x) + sd * rng.normal(), SQUARE, budget=9, seed=0).stderr > 0


def test_a_timing_is_noise_only_if_it_is_limited():
    def f(x, rng=default_rng(0)):  # noqa: B008
        return {"loss": bowl(x), "ms": 5 + rng.random()}

    assert not minimize(f, SQUARE, goal="loss", budget=12, seed=0).noisy
    limited = minimize(f, SQUARE, goal="loss", constraints={"ms": (None, 9)}, budget=12, seed=0)
    assert (limited.noisy, limited.stderr, limited.fun) == (True, 0, bowl(limited.x))


def test_a_failure_that_does_not_recur_is_not_noise():
    rng = default_rng(0)
    result = minimize(lambda x: bowl(x) if rng.random() < 0.6 else math.nan, SQUARE, budget=110, seed=0)
    assert (result.noisy, result.fun) == (False, bowl(result.x))


@pytest.mark.parametrize("space", [SQUARE, [INT(0, 3)]], ids=["real", "small"])
def test_a_repeat_that_fails_is_made_again(space):
    def f(x, trial):
        return math.nan if trial in (4, 5) else bowl(x) + default_rng(trial).normal()

    assert minimize(f, space, budget=12, seed=0).stderr > 0


def test_an_exact_small_space_is_exhausted_after_two_repeats_at_most():
    result = minimize(lambda x: abs(x[0] - 3), [INT(0, 9)], seed=0)
    assert (result.reason, result.nfev, result.fun, result.stderr) == ("exhausted", 12, 0, 0)
    assert minimize(lambda x: math.pi, [(2, 2)], seed=0).nfev == 2


@pytest.mark.parametrize("space", [[INT(0, 9)], [SYM([0, 1])], [(2, 2)]], ids=["ten", "two", "one"])
def test_a_noisy_small_space_is_never_exhausted(space):
    rng = default_rng(0)
    result = minimize(lambda x: abs(x[0] - 3) + rng.normal(), space, budget=40, seed=0)
    assert result.reason == "budget" and result.stderr > 0


@pytest.mark.parametrize(("space", "budget"), [([INT(0, 9)], 20), ([(0, 9)], 40)], ids=["small", "real"])
def test_tosses_of_a_coin_are_found_out(space, budget):
    def found(seed):
        search, rng = Search(space, seed=seed), default_rng(seed)
        toss = lambda x: float(rng.random() < 0.2 + 0.05 * x[0])  # noqa: E731
        return search.run(toss, budget=budget, callback=lambda result: result.noisy).noisy

    assert sum(map(found, range(10))) >= 9


def test_a_prior_that_was_rounded_does_not_make_f_look_noisy():
    search = Search(SQUARE, seed=0)
    search.tell([[1.31, 1.29]], [0.0])
    assert not search.run(bowl, budget=12).noisy


@pytest.mark.parametrize(
    "options", [{"goal": "a", "method": "cem"}, {"goal": ["a", "b"]}, {"goal": "a", "budget": 3}]
)
def test_where_nobody_checked_the_error_is_unknown_unless_f_is_declared_exact(options, tmp_path):
    def run(**more):
        return minimize(lambda x: {"a": x[0], "b": x[1]}, SQUARE, seed=0, **{"budget": 6} | options | more)

    for result in run(journal=tmp_path / "j"), read_journal(tmp_path / "j"):
        assert result.noisy is None and math.isnan(result.stderr) and "luckiest" not in str(result)
    assert (run(noisy=False).noisy, run(noisy=False).stderr) == (False, 0)


@pytest.mark.parametrize("odds", [0.1, 0.9], ids=["rare losses", "rare gains"])
def test_an_f_that_is_exact_but_for_rare_events_is_found_out(odds):
    def found(seed):
        rng = default_rng(seed)
        f = lambda x: bowl(x) + 100 * (rng.random() < odds)  # noqa: E731
        return minimize(f, SQUARE, budget=60, seed=seed, callback=lambda result: result.noisy).noisy

    assert sum(map(found, range(10))) >= 7


@pytest.mark.parametrize(
    ("draw", "target"),
    [(lambda rng: rng.normal(), -0.5), (lambda rng: rng.random() < 0.6, 0), (lambda rng: rng.poisson(3), 1)],
    ids=["normal", "win or lose", "counts"],
)
def test_a_fluke_does_not_meet_the_target(draw, target):
    for seed in range(6):
        f = lambda x, rng=default_rng(seed): float(draw(rng))  # noqa: B008, E731
        assert minimize(f, SQUARE, budget=25, target=target, seed=seed).reason == "budget"


def test_a_target_is_not_met_by_a_few_evaluations_that_missed_the_rare_loss():
    def risky(seed):
        rng = default_rng(seed)
        return lambda x: bowl(x) + 0.1 * rng.normal() + 40 * (rng.random() < 0.2)  # its mean is at least 8

    reasons = [minimize(risky(seed), SQUARE, budget=70, target=3, seed=seed).reason for seed in range(8)]
    assert reasons == ["budget"] * 8


@pytest.mark.parametrize(("budget", "reason"), [(25, "budget"), (150, "target")])
def test_a_noisy_target_needs_thirty_evaluations_at_the_answer(budget, reason, tmp_path):
    def f(x, trial):
        return bowl(x) + 0.1 * default_rng(trial).normal()

    options = {"budget": budget, "target": 50, "noisy": True, "seed": 0, "journal": tmp_path / "j"}
    first, again = (minimize(f, SQUARE, **options) for _ in range(2))
    assert (first.reason, first.repeats >= 30) == (reason, reason == "target")
    assert (again.reason, again.nfev, again.fun) == (reason, first.nfev, first.fun)


def test_a_callback_can_stop_the_confirmation_of_a_target():
    def f(x, rng=default_rng(0)):  # noqa: B008
        return bowl(x) + 0.1 * rng.normal()

    result = minimize(f, SQUARE, target=50, noisy=True, seed=0, callback=lambda result: result.nfev >= 15)
    assert (result.reason, result.nfev) == ("callback", 15)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exact_f_confirms_its_target_once_and_its_journal_replays(workers, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        options = {
            "seed": 0,
            "workers": pool if workers > 1 else 1,
            "batch": workers,
            "journal": tmp_path / "j",
        }
        first, again = (minimize(bowl, SQUARE, target=1e-3, **options) for _ in range(2))
        longer = minimize(bowl, SQUARE, budget=first.nfev + 4, **options)
    assert (first.reason, first.stderr, first.costs[-1], again.nfev) == ("target", 0, first.fun, first.nfev)
    assert repeats_by(first)[-1] == 2 and "departed" not in str(longer)


def test_noise_that_begins_late_in_a_long_run_reaches_the_books():
    rng, made = default_rng(0), []

    def f(x):
        made.extend(x)
        return np.sum((x - 1.3) ** 2, axis=1) + (len(made) > 600) * rng.normal(size=len(x))

    result = minimize(f, SQUARE, vectorized=True, batch=200, budget=6000, seed=0)
    assert result.noisy and abs(result.fun) < 4 * result.stderr < 1.5


@pytest.mark.parametrize(
    ("options", "advice"), [({"method": "cem"}, "'auto'"), ({"goal": ["a", "b"]}, "one goal")]
)
def test_noisy_true_is_refused_where_it_would_be_ignored(options, advice):
    with pytest.raises(ValueError, match=advice):
        Search(SQUARE, noisy=True, **options)
