"""`samples`, `adds` and `fit` do for an array of rows what `sample` and `add` do for one."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lualike import BOX, DATA, INT, NUM, REAL, SYM, TRI, add, adds, clone, fit, sample, samples
from lualike.model.kernels.packed import pack
from lualike.model.kernels.stream import Stream
from lualike.rand import LuaRandom

PETS = ["cat", "dog", "mouse"]


def mixed():
    return DATA([NUM(5, 2), TRI(2, 4, 8), REAL(0, 1), REAL(1e-3, 10, log=True), INT(1, 6), SYM(PETS)])


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("learnt", [False, True])
def test_samples_and_sample_draw_from_the_same_distribution(learnt):
    model, stream = mixed(), LuaRandom(0)
    if learnt:
        adds(model, samples(model, 8, rng()))
    one_by_one = [[*row[:5], PETS.index(row[5])] for row in (sample(model, stream) for _ in range(2000))]
    assert stats.ks_2samp(samples(model, 2000, rng()), one_by_one, method="asymp").pvalue.min() > 0.001


@pytest.mark.parametrize("make", [np.random.Generator, Stream])
@pytest.mark.parametrize("n", [7, 100, 20_000])
def test_normal_samples_are_normal_and_independent(make, n):
    model, generator = DATA([NUM(0, 1)] * 3), make(np.random.SFC64(0))
    rows = np.concatenate([samples(model, n, generator) for _ in range(20_000 // n)])
    assert stats.kstest(rows.ravel(), "norm").pvalue > 0.001
    for z in rows.ravel(), rows.ravel() ** 2 - 1:  # mirrored or reused draws would show at some lag
        lags = np.fft.irfft(abs(np.fft.rfft(z, 2 * len(z))) ** 2)[: len(z)]
        assert abs(lags[1:] / lags[0]).max() < 0.025


@pytest.mark.parametrize("size", [1, 3, 40])
def test_several_syms_each_keep_their_own_shares(size):
    model = DATA([SYM({"a": 1, "b": 3}), SYM({"x": 0, "y": 1, "z": 0}), SYM(range(size))])
    rows = samples(model, 4000, rng())
    assert rows.mean(0) == pytest.approx([0.75, 1, (size - 1) / 2], rel=0.04)
    assert set(rows[:, 2]) == set(range(size))
    assert set(rows[:, 1]) == {1}


def test_a_box_samples_rows_inside_itself():
    box = BOX([5, 5], [[2, 2], [-1, 1]])
    rows = samples(box, 500, rng())
    assert 0.98 < np.abs((rows - 5) @ np.linalg.inv(box.basis)).max() <= 1
    adds(box, rows)
    assert box.n == 500 and np.array_equal(box.centre, rows[-1])


@settings(max_examples=40)
@given(st.integers(0, 1000), st.lists(st.integers(0, 12), max_size=4))
def test_adds_equals_add_on_each_row(seed, sizes):
    together, apart, generator = mixed(), mixed(), rng(seed)
    for n in sizes:
        rows = samples(mixed(), n, generator)
        adds(together, rows)
        for row in rows.tolist():
            add(apart, [*row[:5], PETS[int(row[5])]])
    assert together.n == apart.n
    for a, b in zip(together.cols, apart.cols, strict=True):
        if isinstance(a, SYM | TRI):
            assert a == b
        else:
            assert (a.n, a.mu, a.m2, a.sd) == pytest.approx((b.n, b.mu, b.m2, b.sd), abs=1e-9)


@given(st.lists(st.tuples(st.floats(-100, 100), st.floats(1e-3, 10)), min_size=1, max_size=20))
def test_fit_gives_the_weighted_mean_and_spread(pairs):
    xs, weights = np.array(pairs).T
    [col] = fit(DATA([NUM()]), xs[:, None], weights).cols
    mu = np.average(xs, weights=weights)
    sd = math.sqrt(np.average((xs - mu) ** 2, weights=weights))
    assert (col.mu, col.sd) == pytest.approx((mu, sd), abs=1e-9)


def test_fit_treats_each_kind_of_column_in_its_own_way():
    rows = [[0, 3, 0.2, 0.01, 2, 0], [4, 5, 0.4, 1, 4, 2], [99, 8, 1, 10, 6, 1]]
    num, tri, real, log, whole, sym = fit(mixed(), rows, [1, 1, 0]).cols
    assert (num.mu, num.sd, real.mu, whole.mu) == pytest.approx((2, 2, 0.3, 3))
    assert (type(tri), tri.lo, tri.hi, tri.mu) == (REAL, 2, 8, 4)
    assert math.exp(log.mu) == pytest.approx(0.1)
    assert sym.has == {"cat": 1, "dog": 0, "mouse": 1}


def test_fit_changes_none_of_its_arguments():
    model, rows, weights = mixed(), samples(mixed(), 5, rng()), np.arange(5.0)
    fit(model, rows, weights)
    assert model == mixed()
    assert np.array_equal(rows, samples(mixed(), 5, rng())) and list(weights) == [0, 1, 2, 3, 4]


def test_with_no_weight_fit_keeps_the_old_model():
    model = mixed()
    assert fit(model, samples(model, 3, rng()), [0, 0, 0]) is model


def test_a_fitted_model_is_an_ordinary_data():
    model = fit(DATA({"x": NUM(), "pet": SYM(PETS)}), [[1, 0], [3, 0]], [1, 1])
    assert pickle.loads(pickle.dumps(model)) == model == copy.deepcopy(model)
    assert sample(model)["pet"] == "cat" and clone(model).cols["x"] == NUM()
    add(model, {"x": 5, "pet": "dog"})
    assert (model.n, model.cols["x"].mu) == (3, 3)
    model.cols["x"].sd = 0
    assert set(samples(model, 5, rng())[:, 0]) == {3}


MEANINGLESS = [(0, math.nan), (0, math.inf), (3, 0), (5, 3), (5, -1), (5, 0.5), (5, math.nan)]


@pytest.mark.parametrize(("j", "cell"), [*MEANINGLESS, (2, 1.5), (4, 2.5)])
def test_adds_refuses_a_cell_that_its_column_cannot_hold_and_changes_nothing(j, cell):
    model, rows = mixed(), samples(mixed(), 2, rng())
    rows[1, j] = cell
    with pytest.raises(ValueError, match=f"column {j} .* cannot hold"):
        adds(model, rows)
    assert model == mixed()


@pytest.mark.parametrize(("j", "cell"), MEANINGLESS)
def test_fit_refuses_a_cell_that_has_no_meaning(j, cell):
    rows = samples(mixed(), 2, rng())
    rows[1, j] = cell
    with pytest.raises(ValueError, match=f"column {j} .* cannot hold|finite cells"):
        fit(mixed(), rows, [1, 1])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: samples(mixed(), -1, rng()), "n must be"),
        (lambda: samples(mixed(), 2.5, rng()), "n must be"),
        (lambda: samples(mixed(), 2, 42), "default_rng"),
        (lambda: samples([NUM(0, 1)], 2, rng()), "expected a model"),
        (lambda: samples(DATA([(0, 1)]), 2, rng()), "expected a NUM"),
        (lambda: samples(DATA([NUM(0, -1)]), 2, rng()), "sd of at least 0"),
        (lambda: samples(DATA([TRI(0, 5, 1)]), 2, rng()), "lo <= mid <= hi"),
        (lambda: samples(DATA([SYM()]), 2, rng()), "empty"),
        (lambda: samples(DATA([SYM({"a": -1})]), 2, rng()), "counts"),
        (lambda: adds(mixed(), [[1, 2]]), r"shape \(n, 6\)"),
        (lambda: fit(DATA([NUM()]), [[1], [2]], [1]), "one weight a row"),
        (lambda: fit(DATA([NUM()]), [[1], [2]], [1, -1]), "at least 0"),
        (lambda: fit(DATA([NUM()]), [[1], [2]], [1, math.nan]), "finite"),
        (lambda: fit(DATA([NUM()]), [[1], [math.nan]], [1, 1]), "finite"),
    ],
)
def test_bad_input_gets_a_clear_error(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt()


@pytest.mark.parametrize("teach", [add, lambda model, row: adds(model, [row])])
def test_columns_that_are_one_object_are_refused_and_do_not_pool_their_values(teach):
    for model in DATA([NUM()] * 2), DATA([REAL(0, 100)] * 2):
        with pytest.raises(ValueError, match=r"one object.*\[NUM\(\) for"):
            teach(model, [1, 100])
        assert model.n == model.cols[0].n == 0


def test_looking_at_a_fitted_models_columns_does_not_pack_it_again():
    model = fit(mixed(), samples(mixed(), 5, rng()), np.ones(5))
    layout, before = model.layout, samples(model, 5, rng())
    assert len(model.cols) == 6 and pack(model).layout is layout
    assert np.array_equal(samples(model, 5, rng()), before)


def test_a_fitted_models_arrays_follow_every_change_to_its_columns():
    model = fit(DATA([NUM(), SYM(PETS)]), [[1, 0], [3, 1]], [1, 1])
    num, sym = model.cols
    assert model.mu[0] == 2
    num.mu, sym.has["dog"] = 7, 3
    assert (model.mu[0], list(model.shares)) == (7, [0.25, 0.75, 0])
    add(model, [10, "cat"])
    assert model.mu[0] == num.mu == 8
    model.cols[0] = REAL(0, 1)
    assert model.mu[0] == 0.5 and samples(model, 50, rng())[:, 0].max() <= 1
