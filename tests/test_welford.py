"""A NUM keeps a mean and a standard deviation in one pass, without keeping the values."""

import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lualike import NUM, add

values = st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=40)


def taught(xs):
    num = NUM()
    for x in xs:
        add(num, x)
    return num


@given(values)
def test_one_pass_equals_two_passes(xs):
    num = taught(xs)
    assert num.n == len(xs)
    assert num.mu == pytest.approx(statistics.fmean(xs), abs=1e-8)
    assert num.sd == pytest.approx(statistics.stdev(xs), abs=1e-8)


@given(values)
def test_the_order_of_the_values_does_not_matter(xs):
    forward, backward = taught(xs), taught(xs[::-1])
    assert (forward.mu, forward.sd) == pytest.approx((backward.mu, backward.sd), abs=1e-8)


def test_it_keeps_a_small_spread_that_a_sum_of_squares_loses():
    xs = [1e9 + 1, 1e9 + 2, 1e9 + 3]
    assert (sum(x * x for x in xs) - sum(xs) ** 2 / 3) / 2 != pytest.approx(1, abs=0.5)
    assert taught(xs).sd == 1


def test_the_first_value_replaces_the_starting_guess():
    num = NUM(100, 1)
    add(num, 2)
    assert (num.n, num.mu, num.sd) == (1, 2, 0)


def test_a_question_mark_is_a_missing_value():
    assert taught([1, "?", 3]) == taught([1, 3])


@pytest.mark.parametrize("bad", [math.nan, math.inf, "3", None, 1j, [1]])
def test_a_value_that_is_no_finite_number_is_refused_and_changes_nothing(bad):
    num = taught([1, 3])
    with pytest.raises((TypeError, ValueError), match="takes a"):
        add(num, bad)
    assert num == taught([1, 3])
