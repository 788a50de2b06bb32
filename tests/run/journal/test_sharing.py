"""Several processes on one journal spend one budget, and a dead one's points are given out again."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import pytest
from drive import SMALL_CEM, SQUARE, sphere

from lualike import INT, Search, minimize, read_journal

WORKER = """
import os, sys, time
from lualike import minimize

def f(x, trial):
    with open("calls", "a") as calls:
        print(os.getpid(), trial, file=calls)
    while len({line.split()[0] for line in open("calls")}) < 3:  # until all three have joined
        time.sleep(0.01)
    if os.environ["ROLE"] == "doomed":
        os.kill(os.getpid(), 9)
    time.sleep(0.005)
    return float(x @ x)

print(minimize(f, [(-5, 5)] * 2, budget=40, journal="run.jsonl").nfev)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def python(code, folder, **env):
    command = [sys.executable, "-c", code]
    return subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=-1, stderr=-1, text=True)


def test_three_processes_on_a_new_journal_finish_one_budget_although_one_is_killed(path):
    processes = [python(WORKER, path.parent, ROLE=role) for role in ("a", "doomed", "b")]
    assert [process.communicate(timeout=50)[0] for process in processes] == ["40\n", "", "40\n"]
    calls = [line.split() for line in path.with_name("calls").read_text().splitlines()]
    [orphan] = [trial for pid, trial in calls if int(pid) == processes[1].pid]
    assert Counter(trial for _, trial in calls) == Counter([*map(str, range(40)), orphan])
    assert [item.trial for item in read_journal(path).history] == list(range(40))
    assert path.read_text().count("lualike_journal") <= 2 and sorted(os.listdir(path.parent)) == [
        "calls",
        path.name,
    ]


@pytest.mark.parametrize(
    "options", [{}, {"seed": 0}, {"method": SMALL_CEM, "seed": 0}, {"method": "ras"}], ids=str
)
def test_searches_that_run_at_once_repeat_no_trial_and_replay_in_step(path, options):
    def f(x, trial):
        trials.append(trial)
        return sphere(x)

    trials = []
    with ThreadPoolExecutor(3) as threads:
        results = list(
            threads.map(lambda _: minimize(f, SQUARE, budget=45, journal=path, **options), range(3))
        )
    assert (
        sorted(trials) == list(range(45)) and results[0].history == results[1].history == results[2].history
    )
    assert Search(SQUARE, journal=path, **options).result.remarks == [
        "resumed 45 evaluations from the journal"
    ]


def test_two_searches_that_ask_and_tell_see_each_others_work(path):
    one, two = Search(SQUARE, journal=path), Search(SQUARE, journal=path)
    first, second = one.ask(2), two.ask(3)
    assert list(one.waiting) == list(range(5)) and len(one.ask()) == 2  # the other's points are its own
    two.tell(first, [1, 2])
    one.tell(second, [3, 4, 5])
    assert one.result.costs.tolist() == two.result.costs.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("end", "again"), [("pass", 0), ("1 / 0", 2), (f"os.kill(os.getpid(), {signal.SIGKILL})", 2)]
)
def test_ask_n_gives_out_a_dead_processs_points_but_not_those_left_for_a_laboratory(path, end, again):
    code = f"import os, lualike; search = lualike.Search({SQUARE}, journal='run.jsonl'); search.ask(2); {end}"
    python(code, path.parent).communicate(timeout=50)
    search = Search(SQUARE, journal=path)
    assert len(search.ask(3)) == 3 and len(search.waiting) == 5 - again


def test_a_run_inside_another_on_the_same_journal_does_not_wait_for_it(path):
    def outer(x):
        return minimize(sphere, SQUARE, budget=5, journal=path).nfev

    assert minimize(outer, SQUARE, budget=5, journal=path).costs[0] == 4


def test_a_trial_that_is_told_by_hand_while_f_runs_keeps_both_outcomes(path):
    def f(x):
        Search(SQUARE, journal=path).tell(x, 1)
        return 2

    assert (
        minimize(f, SQUARE, budget=1, journal=path).costs.tolist()
        == read_journal(path).costs.tolist()
        == [1, 2]
    )


@pytest.mark.parametrize("shift", [0, 1])
def test_a_run_of_other_code_waits_for_the_first_cost_and_joins_only_if_it_gives_the_same(path, shift):
    def first(x):
        if not joining:
            joining.append(
                threads.submit(minimize, lambda x: sphere(x) + shift, SQUARE, budget=9, journal=path)
            )
            assert not wait(joining, 0.3).done
        return sphere(x)

    joining = []
    with ThreadPoolExecutor(1) as threads:
        minimize(first, SQUARE, budget=3, journal=path)
    assert ("not the one" in str(joining[0].exception())) == bool(shift)
    assert all(item.fun == sphere(item.x) for item in read_journal(path).history)


def test_a_trial_that_a_narrower_range_dropped_can_still_be_told_and_counts_once(path):
    Search([(0, 10)], start=[9], journal=path).ask()
    narrow = Search([(0, 5)], journal=path)
    assert narrow.waiting == {}
    narrow.tell([9], 1, trials=0)
    wide = Search([(0, 10)], journal=path)
    assert (narrow.result.x, wide.result.x.tolist(), wide.result.nfev, wide.waiting) == (None, [9], 1, {})


def beside_a_run(path, space=SQUARE, **options):
    """The futures of two runs. The second begins during the first one's second evaluation."""

    def f(x, trial):
        if trial == 1:
            second.append(threads.submit(run, space, **options))
            second[0].add_done_callback(lambda _: joined.set())
            joined.wait(10)
        elif trial > 1:
            joined.set()
            time.sleep(0.002)  # so that the two take turns
        return sphere(x)

    second, joined, run = [], threading.Event(), partial(minimize, f, budget=30, journal=path, noisy=False)
    with ThreadPoolExecutor(2) as threads:
        wait([first := threads.submit(run, SQUARE, seed=0)])
    return first, second[0]


@pytest.mark.parametrize("options", [{"seed": 1}, {"batch": 3}], ids=str)
def test_a_run_that_joins_another_takes_its_seed_and_batch_so_the_method_goes_on(path, options):
    first, second = beside_a_run(path, **options)
    assert first.result().history == second.result().history and second.result().seed == 0
    assert path.read_text().count("lualike_journal") <= 3


@pytest.mark.parametrize(
    "options", [{"method": "random"}, {"space": [(-9, 9)] * 2}, {"start": [1, 1]}], ids=str
)
def test_a_run_that_differs_in_any_other_way_is_refused_and_the_first_is_undisturbed(path, options):
    [name], (first, second) = options, beside_a_run(path, **options)
    assert f"differs from this one in its {name}" in str(second.exception())
    assert first.result().history == minimize(sphere, SQUARE, budget=30, seed=0, noisy=False).history


@pytest.mark.parametrize("noisy", [None, False, True])
def test_a_method_that_begins_again_does_not_ask_for_the_points_that_still_wait(path, noisy):
    for seed in range(4):
        (search := Search([INT(0, 3), INT(0, 2)], journal=path, seed=seed, noisy=noisy)).ask(3)
    points = list(search.waiting.values())
    assert len(set(map(tuple, points))) == 12
    search.tell(points, list(map(sum, points)))
    assert search.run(sum, budget=20).fun == 0 and not search.waiting
