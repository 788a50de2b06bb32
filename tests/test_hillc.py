"""hillc.py: random search and the z-score climb print what Lua prints, and the climb stalls."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

import pytest

import hillc
from lualike import DATA, NUM, randomseed

GOLDEN = json.loads((Path(__file__).parent / "data" / "lua54.json").read_text())
SEEDS = [(int(seed), numbers) for seed, numbers in GOLDEN["seeds"].items()]


@pytest.fixture
def printed(monkeypatch, capsys):
    def run(*flags):
        monkeypatch.setattr(sys, "argv", ["hillc.py", *map(str, flags)])
        hillc.main()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(("seed", "lua"), SEEDS)
def test_random_search_finds_luas_best_row(seed, lua):
    randomseed(seed)
    best, row = hillc.rsearch(hillc.MODEL())
    assert [best, *row] == pytest.approx([lua["rsearch"]["best"], *lua["rsearch"]["x"]], rel=1e-12)


@pytest.mark.parametrize(("seed", "lua"), SEEDS)
def test_every_round_of_the_climb_has_luas_model(seed, lua):
    randomseed(seed)
    model = hillc.MODEL()
    for expected in lua["climb"]["generations"]:
        model, seen = hillc.climb(model)
        assert {"n": seen.n, "mu": seen.mu, "sd": seen.sd} == pytest.approx(expected["seen"], rel=1e-12)
        assert model.n == expected["elites"]
        assert [col.mu for col in model.cols] == pytest.approx(expected["mu"], rel=1e-12)
        assert [col.sd for col in model.cols] == pytest.approx(expected["sd"], rel=1e-12)


@pytest.mark.parametrize(("seed", "lua"), SEEDS)
def test_each_flag_seeds_afresh_and_prints_what_lua_prints(seed, lua, printed):
    assert printed("--climb", seed, "--rsearch", seed) == lua["climb"]["stdout"] + lua["rsearch"]["stdout"]


def test_the_default_seed_is_42(printed):
    assert printed("--rsearch") == GOLDEN["seeds"]["42"]["rsearch"]["stdout"]


def test_a_negative_seed_wraps_round_as_in_lua(printed):
    assert printed("--climb", -7) == printed("--climb", 2**64 - 7) != printed("--climb", 7)


def test_a_climb_that_selects_nothing_keeps_its_model():
    model = DATA([NUM(1, 0), NUM(2, 0), NUM(3, 0), NUM(4, 0)])
    assert hillc.climb(model)[0] is model


def test_the_climb_stalls_where_the_robust_climb_goes_on():
    def late_gains(step):  # on seeds that the tour does not use
        runs = [hillc.climbs(step, seed, 30) for seed in range(100, 109)]
        return [run[-1].mu / run[-6].mu - 1 for run in runs]

    assert median(late_gains(hillc.climb)) < 0.01
    assert min(late_gains(hillc.robust_climb)) > 0.1


def test_the_tour_shows_both_loops_and_the_race(printed):
    tour, lua = printed(), GOLDEN["seeds"]["42"]
    assert lua["rsearch"]["stdout"] in tour and lua["climb"]["stdout"] in tour
    assert "of 21" in tour


def test_it_runs_as_a_script_with_help():
    done = subprocess.run([sys.executable, hillc.__file__, "--help"], capture_output=True, text=True)
    assert done.returncode == 0 and "--climb [seed]" in done.stdout
