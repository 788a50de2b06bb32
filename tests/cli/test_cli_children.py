# ruff: noqa: F401, F811
"""Programs that crash, hang, flood and leave children behind, and runs that are ended by a signal."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from test_cli import LUALIKE, answer, in_a_new_folder, installed, lines, lualike, words

RANDOM = "minimize --int x=1:1000 --method random --seed 0 --json"
HANG = "sleep 60 & echo $! >> pids; echo $$ >> pids; wait"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def all_ended():
    def alive(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert lines("pids")
    return not any(map(alive, lines("pids")))


def start(*args, ignoring=()):
    def set_signals():  # whatever the test runner was started with
        for number in signal.SIGINT, signal.SIGHUP, *ignoring:
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([LUALIKE, *words(*args)], text=True, preexec_fn=set_signals, **pipes)


def evaluations(path):
    found = [line | {"seconds": None} for line in map(json.loads, lines(path)) if "i" in line]
    return sorted(found, key=lambda line: line["i"])


def outcome(done):
    return {key: answer(done)[key] for key in ("x", "fun", "nfev", "nfail", "reason", "seed")}


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("echo 0; echo oops >&2; exit 3", "Failed: exit status 3; stderr: oops"),
        ("echo 0; kill -KILL $$", "Failed: killed by signal 9"),
        ("echo loss=nan", "Failed: printed nan"),
    ],
)
def test_a_crash_is_a_failed_evaluation_with_its_reason(lualike, fault, error):
    done = lualike(f"{RANDOM} --budget 12 --journal j", f"if [ $1 -lt 500 ]; then {fault}; else echo $1; fi")
    failed = [line for line in evaluations("j") if line["x"]["x"] < 500]
    assert done.returncode == 0 and answer(done)["fun"] >= 500 and 0 < answer(done)["nfail"] == len(failed)
    assert all(line["error"].startswith(error) for line in failed)
    assert error[8:19] in done.stderr and error[8:19] in lualike("report j").stdout


@pytest.mark.parametrize("setup", ["", "trap '' TERM;", "exec >&- 2>&-;", "yes &"])
def test_a_timeout_ends_the_whole_process_group(lualike, setup):
    done = lualike("minimize --int x=1:1 --timeout 0.4", f"echo $$ >> pids; {setup} {HANG}")
    assert done.returncode == 1 and "timed out after 0.4 s" in done.stderr
    wait_until(all_ended)


def test_a_program_that_times_out_may_clean_up_first(lualike):
    lualike("minimize --int x=1:1 --timeout 0.5", f"trap 'echo yes > cleaned' TERM; {HANG}")
    assert lines("cleaned") == ["yes"]


@pytest.mark.parametrize("redirect", ["", "> /dev/null 2>&1"])
def test_a_background_process_is_not_waited_for_and_does_not_survive(lualike, redirect):
    done = lualike("minimize --int x=7:7 --json", f"(sleep 20; echo 0) {redirect} & echo $! > pids; echo $1")
    assert answer(done)["fun"] == 7
    wait_until(all_ended)


def test_output_that_arrives_just_after_the_exit_still_counts(lualike, monkeypatch):
    monkeypatch.setattr("lualike.cli.tuning.child.LINGER", 30)
    assert answer(lualike("minimize --int x=7:7 --json", "echo 0; (sleep 0.05; echo $1) &"))["fun"] == 7


def test_the_program_gets_an_empty_stdin():
    assert (
        answer(installed("minimize --int x=1:1 --budget 1 --json", "wc -c", input="not for it"))["fun"] == 0
    )


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads the peak memory from /proc")
def test_a_flood_on_stdout_and_stderr_takes_no_memory():
    flood = "head -c 200000000 /dev/zero"
    script = f"echo loss $1; {flood}; {flood} >&2; yes | head -n 500000; grep VmHWM /proc/$PPID/status > peak"
    assert answer(installed("minimize --int x=7:7 --budget 1 --match 'loss (.*)' --json", script))["fun"] == 7
    assert int(lines("peak")[0].split()[1]) < 120_000  # kilobytes


def test_many_runs_leave_no_pipe_open(lualike):
    before = psutil.Process().num_fds()
    lualike(f"{RANDOM} --budget 40 --workers 2", "test $1 -lt 700 && echo $1")
    assert psutil.Process().num_fds() == before


def test_if_the_first_several_all_fail_it_stops_and_shows_stderr(lualike):
    done = lualike(f"{RANDOM} --budget 100", "echo $1 >> calls; echo no such flag >&2; exit 2")
    assert (done.returncode, len(lines("calls"))) == (1, 8)
    assert all(text in done.stderr for text in ("no such flag", "exit status 2", "--patience"))
    assert outcome(done) == {"x": None, "fun": None, "nfev": 8, "nfail": 8, "reason": "failed", "seed": 0}


def test_patience_lets_a_program_fail_for_longer(lualike):
    script = "echo $1 >> calls; test $(wc -l < calls) -gt 10 && echo $1"
    assert answer(lualike(f"{RANDOM} --budget 12 --patience 11", script))["nfail"] == 10


def test_quick_crashes_do_not_condemn_a_program_whose_good_runs_are_slow(lualike):
    slow = "until [ $(wc -l < calls) -ge 20 ]; do sleep 0.01; done; echo 1"
    script = f"echo $1 >> calls; mkdir first 2> /dev/null || exit 1; {slow}"
    result = answer(
        lualike("minimize --real x=0:1 --method cem --budget 20 --workers 2 --timeout 20 --json", script)
    )
    assert (result["nfev"], result["nfail"]) == (20, 19)


@pytest.mark.parametrize(
    ("number", "search"),
    [
        (signal.SIGINT, ""),
        (signal.SIGINT, "--workers 2 --method cem"),
        (signal.SIGTERM, "--workers 2"),
        (signal.SIGHUP, "--method ras"),
    ],
)
def test_a_signal_ends_the_children_and_the_rerun_matches_an_unbroken_run(lualike, number, search):
    options = f"minimize --real x=0:1 --seed 0 --budget 12 {search} --json --journal"
    script = f"echo $1 >> calls; if [ $(wc -l < calls) -gt 5 -a ! -e pids ]; then {HANG}; fi; echo $1"
    with start(f"{options} broken", script) as process:
        wait_until(lambda: len(lines("pids")) >= 2)
        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=30)
    wait_until(all_ended)
    so_far, finished = json.loads(stdout), evaluations("broken")
    assert (
        process.returncode == 128 + number and stderr == "Run the same command again to resume from broken.\n"
    )
    assert (so_far["reason"], so_far["nfev"], so_far["nfail"]) == ("interrupted", len(finished), 0)
    assert so_far["fun"] == min(line["fun"] for line in finished)

    Path("calls").unlink()
    resumed = lualike(f"{options} broken", script)
    assert len(lines("calls")) == 12 - len(finished)
    assert outcome(resumed) == outcome(lualike(f"{options} whole", script))
    assert evaluations("broken") == evaluations("whole")


def test_a_signal_that_reaches_the_program_first_is_no_failure(lualike, monkeypatch):
    monkeypatch.setattr("lualike.cli.tuning.child.LINGER", 30)
    later = f"(sleep 0.1; kill -TERM {os.getpid()}) > /dev/null 2>&1 &"
    script = f"if [ -e seen ]; then trap '' TERM; {later} trap - TERM; kill -TERM $$; fi; touch seen; echo $1"
    monkeypatch.setattr("lualike.cli.tuning.child.signal_group", lambda *_: None)  # spares `later`
    done = lualike(f"{RANDOM} --budget 2 --journal j", script)
    assert (done.returncode, answer(done)["nfail"], len(evaluations("j"))) == (143, 0, 1)


def test_a_signal_does_not_wait_for_a_journal_to_replay(lualike, monkeypatch):
    def slow_replay(*args, **options):
        signal.raise_signal(signal.SIGTERM)
        pytest.fail("the replay went on")

    monkeypatch.setattr("lualike.cli.study.Search", slow_replay)
    done = lualike(f"{RANDOM} --journal j", "echo $1")
    assert (done.returncode, done.stdout) == (143, "") and "resume" in done.stderr


def test_nohup_is_respected_and_exit_statuses_survive_an_ignored_sigchld():
    script = "kill -HUP $PPID; echo $1; test $1 -gt 500"
    with start(f"{RANDOM} --budget 10", script, ignoring=[signal.SIGHUP, signal.SIGCHLD]) as process:
        result = json.loads(process.communicate(timeout=30)[0])
    assert result["reason"] == "budget" and result["fun"] > 500 and result["nfail"] > 0
