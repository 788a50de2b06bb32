# ruff: noqa: F401, F811
"""Several workers in one command, and several commands on one journal."""

import json
import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest
from test_cli import answer, in_a_new_folder, lines, lualike
from test_cli_children import start, wait_until

from lualike import read_journal

RUN = "minimize --real x=0:1 --journal j --json"
ARGUMENTS = "{x} {trial}"


def until(path, count):
    return f"until [ $(cat {path} | wc -l) -ge {count} ]; do sleep 0.01; done"


@pytest.mark.parametrize(("options", "failed"), [("", 0), ("--seed 0 --no-lockstep", 0), ("--lockstep", 1)])
def test_a_slow_trial_holds_up_the_others_only_in_lockstep(lualike, options, failed):
    script = f"echo $2 >> calls; test $2 != 0 || {until('calls', 6)}; echo $1"
    options += " --timeout " + ("0.5" if failed else "30")
    done = lualike(f"minimize --real x=0:1 --workers 2 --budget 6 --json {options}", script, ARGUMENTS)
    assert (answer(done)["nfev"], answer(done)["nfail"]) == (6, failed)


@pytest.mark.parametrize("workers", [3, -1])
def test_a_journal_that_began_with_one_worker_goes_on_with_all_of_them(lualike, monkeypatch, workers):
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    script = f"echo $2 >> calls; test $2 = 0 || {until('calls', 4)}; echo $1"
    for options in "--budget 1", f"--budget 4 --workers {workers}":
        done = lualike(f"minimize --real x=0:1 --journal j --json --timeout 20 {options}", script, ARGUMENTS)
    assert (answer(done)["nfev"], answer(done)["nfail"]) == (4, 0)


def test_three_commands_on_a_new_journal_spend_one_budget_even_if_one_is_killed():
    script = "echo $2 $PPID >> calls; until [ -e go ]; do sleep 0.01; done; echo $1"
    with ExitStack() as stack:
        options = "minimize --real x=0:1 --journal j --json --budget 18"
        commands = [stack.enter_context(start(options, script, ARGUMENTS)) for _ in range(3)]
        stack.callback(Path("go").touch)
        wait_until(lambda: len(lines("calls")) == 3)
        held = {int(pid): int(trial) for trial, pid in map(str.split, lines("calls"))}
        commands[0].kill()
        commands[0].wait()
        Path("go").touch()
        results = [json.loads(command.communicate(timeout=30)[0]) for command in commands[1:]]
    runs, history = Counter(int(line.split()[0]) for line in lines("calls")), read_journal("j").history
    assert len(held) == 3 and [item.trial for item in history] == sorted(runs) == list(range(18))
    assert [trial for trial in runs if runs[trial] > 1] == [held[commands[0].pid]]
    assert {(result["nfev"], result["fun"]) for result in results} == {
        (18, min(item.fun for item in history))
    }


@pytest.mark.parametrize("mistake", ["-- false {x}", "-- ./no-such-program {x}"])
def test_a_broken_command_on_a_new_journal_takes_nothing_from_one_that_works(lualike, mistake):
    script = "echo $1 >> calls; until [ -e go ]; do sleep 0.01; done; echo $1"
    with start(f"{RUN} --budget 12", script) as command:
        try:
            wait_until(lambda: lines("calls"))
            threading.Timer(0.5, Path("go").absolute().touch).start()  # the other may wait for a first cost
            assert lualike(f"{RUN} --budget 12 {mistake}").returncode == 1
        finally:
            Path("go").touch()
        result = json.loads(command.communicate(timeout=30)[0])
    assert (result["nfev"], result["nfail"], len(lines("calls"))) == (12, 0, 12)
    assert read_journal("j").costs.tolist() == list(map(float, lines("calls")))


def test_a_command_that_only_waits_for_another_heeds_a_signal():
    script = "echo $1 >> calls; until [ -e go -o $2 != 0 ]; do sleep 0.01; done; echo $1"
    with start(f"{RUN} --budget 2", script, ARGUMENTS) as first:
        try:
            wait_until(lambda: lines("calls"))
            with start(f"{RUN} --budget 2", script, ARGUMENTS) as second:
                wait_until(lambda: '"i": 1' in Path("j").read_text())
                second.terminate()
                assert second.wait(30) == 128 + signal.SIGTERM
        finally:
            Path("go").touch()
        assert json.loads(first.communicate(timeout=30)[0])["nfev"] == 2
