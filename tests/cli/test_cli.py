"""The installed command, tuning real programs. The other test_cli files borrow the helpers at the top."""

import json
import shlex
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

import pytest

LUALIKE = str(Path(sysconfig.get_path("scripts"), "lualike"))
SQUARE = "echo $1 >> calls; echo $(( ($1 - 3) * ($1 - 3) ))"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


def words(options, script=None, arguments="{x}"):
    """The command line for some options and, if given, a shell script that gets the values as $1, $2..."""
    program = [] if script is None else ["--", "sh", "-c", script, "sh", *arguments.split()]
    return [*shlex.split(options), *program]


def installed(*args, **settings):
    """Run the command in a process of its own."""
    return subprocess.run([LUALIKE, *words(*args)], capture_output=True, text=True, timeout=60, **settings)


@pytest.fixture
def lualike(capfd):
    """Run the command in this process, which saves starting Python. Its children are as real."""
    from lualike.cli import main

    def run(*args):
        try:
            status = main(words(*args))
        except SystemExit as exit:
            status = exit.code
        return subprocess.CompletedProcess(args, status, *capfd.readouterr())

    return run


def answer(done):
    return json.loads(done.stdout, parse_constant=pytest.fail)


def lines(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []


def test_it_ends_with_the_best_values_and_a_command_that_gives_them_again():
    done = installed("minimize --int x=-5:5 --method random --budget 60 --seed 0", SQUARE)
    rows = {line[:12].strip(): line[13:] for line in done.stdout.splitlines()}
    assert (done.returncode, done.stderr, rows["best"], rows["at"]) == (0, "", "0", "x=3")
    assert subprocess.check_output(rows["command"], shell=True, text=True) == "0\n"
    assert [path.name for path in Path().iterdir()] == ["calls"]


def test_python_dash_m_is_the_same_command_and_its_help_has_examples():
    text = subprocess.check_output([sys.executable, "-m", "lualike", "--help"], text=True)
    assert "usage: lualike" in text and "lualike minimize --int" in text


def test_json_is_one_object_with_typed_values(lualike):
    columns = "--int x=1:4 --real r=-2:-2 --log l=1e-5:1e-5 --log-int n=8:8 --sym s=007"
    done = lualike(f"maximize {columns} --budget 30 --seed 0 --json", "echo $1", "{x} {r} {l} {n} {s}")
    assert answer(done).keys() >= {"x", "fun", "nfev", "nfail", "reason", "seed"}
    assert answer(done)["x"] == {"x": 4, "r": -2, "l": 1e-5, "n": 8, "s": "007"}


def test_bounds_targets_seeds_and_patterns_may_begin_with_a_minus(lualike):
    done = lualike("minimize --real x=-5:-1 --target -4e0 --seed -1 --match '-> (.*)' --json", 'echo "-> $1"')
    assert (answer(done)["reason"], answer(done)["seed"]) == ("target", -1)
    assert -5 <= answer(done)["fun"] == answer(done)["x"]["x"] <= -4


def test_time_is_the_cost_and_the_output_is_not_read(lualike):
    result = answer(lualike("maximize --sym x=0.1 --time --budget 2 --json", "echo 1 2 3; sleep $1"))
    assert 0.1 <= result["fun"] < 30


def test_seconds_ends_a_run(lualike):
    assert (
        answer(lualike("minimize --real x=0:1 --seconds 0.05 --json", "sleep 0.02; echo $1"))["reason"]
        == "seconds"
    )


def test_minus_infinity_is_divergence_and_still_strict_json(lualike):
    done = lualike("minimize --real x=0:1 --json", "echo -inf")
    assert (done.returncode, answer(done)["fun"], answer(done)["reason"]) == (1, "-inf", "diverged")


@pytest.mark.parametrize(
    "value", ["two words", 'it\'s "so"', "$(touch made)", "{x}", r"\1", "--help", "a,b", "é"]
)
def test_a_value_is_one_literal_argument_and_other_braces_are_left_alone(lualike, value):
    column = shlex.quote("s=" + value.replace(",", r"\,"))
    done = lualike(
        f"minimize --int x=1:1 --sym {column}", 'printf "%s\\n" "$@" > got; echo 1', "{s} {{x}} {y} {} --"
    )
    assert (done.returncode, lines("got")) == (0, [value, "{1}", "{y}", "{}", "--"])
    assert not Path("made").exists()


@pytest.mark.parametrize("line", ["loss 0.25 at epoch 10", "0,25", "1,234.5", "done"])
def test_an_awkward_last_line_stops_the_run_at_once(lualike, line):
    done = lualike("minimize --real x=0:1", f"echo $1 | tee -a calls; echo {line}")
    assert (done.returncode, done.stdout, len(lines("calls"))) == (1, "", 1)
    assert repr(line) in done.stderr and "--match" in done.stderr


@pytest.mark.parametrize("line", ["loss=2.5e-3", "f1: 0.0025", "0.0025 ms", r"\033[32m.0025\033[0m\r\n\r\n"])
def test_a_decorated_last_line_is_read(lualike, line):
    assert answer(lualike("minimize --int x=1:1 --json", f"echo 9; printf '{line}'"))["fun"] == 0.0025


def test_a_pattern_that_never_fits_shows_what_was_printed(lualike):
    done = lualike("minimize --real x=0:1 --match 'loss (.*)'", "echo Loss: 5")
    assert done.returncode == 1 and "fits --match (stdout ended with 'Loss: 5')" in done.stderr


def test_a_unit_that_changes_stops_the_run_and_keeps_the_best_so_far(lualike):
    done = lualike("minimize --real x=0:1", "test -e seen && echo 1.2s || echo 900ms; touch seen")
    assert done.returncode == 1 and "from '900ms' to '1.2s'" in done.stderr
    assert done.stdout.split()[:2] == ["best", "900"]


def test_the_progress_bar_goes_to_stderr(lualike):
    done = lualike("minimize --real x=0:1 --budget 3 --progress --json", "echo $1")
    assert "3/3" in done.stderr and answer(done)["nfev"] == 3


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--real x=5:1", "lower bound first"), ("--real x=1", "two numbers"), ("--real x=0:inf", "finite"),
        ("--log x=0:1", "above 0"), ("--int x=0:1.5", "whole number"), ("--sym x=", "needs values"),
        ("--sym x=a,a", "differ"), ("--real 0:1", "NAME=LO:HI"), ("", "at least one column"),
        ("--real x=0:1 --int x=0:1", "two columns"), ("--real x=0:1 --real y=0:1", "never uses the column y"),
        ("--real x=0:1 --budget 0", "at least 1"), ("--real x=0:1 --timeout nan", "above 0"),
        ("--real x=0:1 --method cme", "qcem"), ("--sym x=a,b --method ras", "SYM"),
        ("--real x=0:1 --match loss", "one group"), ("--real x=0:1 --match '('", "unterminated"),
        ("--real x=0:1 --match '(.)' --time", "not allowed"), ("--real x=0:1 --bugdet 3", "--bugdet"),
        ("--real x=0:1:0.3", "step"), ("--log x=1:9:1", "both a step"), ("--ord x=a,a", "different"),
        ("--real x=0:1 --when x:y=1", "--when names y"), ("--real x=0:1 --when x", "NAME:PARENT"),
        ("--real x=0:1 --sym k=a,b --when x:k=c", "not 'c'"), ("--real x=0:1 --start y=1", "each of ['x']"),
        ("--real x=0:1 --start x=2", "outside"), ("--real x=0:1 --start x=one", "a number"),
        ("--real x=0:1 --limit ms", "ms<=20"), ("--real x=0:1 --limit 'ms<=1'", "--goal"),
        ("--real x=0:1 --goal a --limit 'b<=1' --limit 'b>=2'", "no value of b"),
        ("--real x=0:1 --goal a:most", "NAME:max"), ("--real x=0:1 --goal a --goal a:max", "twice"),
        ("--real x=0:1 --goal a --goal b --match '(.)'", "JSON"), ("--real x=0:1 --workers 0", "-1"),
        ("--real x=0:1 ./train", "go after --"), ("--real x=0:1 --journal no/such", "No such file"),
    ],
)  # fmt: skip
def test_bad_options_are_refused_in_one_line_before_anything_runs(lualike, options, said):
    done = lualike(f"minimize --journal j {options}", SQUARE)
    assert done.returncode in (1, 2) and said in done.stderr
    assert (done.stdout, done.stderr.count("\n"), list(Path().iterdir())) == ("", 1, [])


def test_a_reader_that_has_gone_causes_no_complaint():
    command = [LUALIKE, *words("minimize --int x=1:1", SQUARE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_demo_prints_a_lesson_and_draws_it(lualike):
    done = lualike("demo cem --plot cem.png")
    assert done.returncode == 0 and any(map(str.isdigit, done.stdout))
    assert Path("cem.png").read_bytes().startswith(b"\x89PNG")
    assert "decoy" in (refused := lualike("demo other")).stderr and refused.returncode == 2


def test_a_quoted_pipeline_is_told_that_there_is_no_shell(lualike):
    assert "no shell" in lualike("minimize --int n=1:9 -- 'echo {n} | wc -c'").stderr


def test_the_version_is_the_installed_one(lualike):
    assert lualike("--version").stdout.split() == ["lualike", version("lualike")]


def test_on_windows_it_says_that_it_needs_posix_and_what_works_there(lualike, monkeypatch):
    monkeypatch.setattr("lualike.cli.tuning.tune.sys", type("Windows", (), {"platform": "win32"}))
    for verb in "minimize", "maximize":
        done = lualike(f"{verb} --int x=1:9 --journal j", SQUARE)
        assert done.returncode == 1 and "POSIX" in done.stderr and "lualike ask" in done.stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "script", ["x=4; echo $(( ${x} + {x} ))", "x=2; y=${x}${x}; echo $(( y - 18 + $1 ))"]
)
def test_a_shells_own_variable_is_left_as_it_is(lualike, script):
    assert answer(lualike("minimize --int x=3:3 --json", script))["fun"] == 7


def test_a_column_that_is_only_a_shells_variable_is_refused(lualike):
    assert "${x} is left for a shell" in lualike("minimize --int x=3:3", "echo ${x}", "").stderr


@pytest.mark.parametrize(
    "script",
    [
        "echo INFO loss $1 >&2",
        "echo loss 9 >&2; echo saved; printf 'loss %s' $1 >&2",
        "echo loss $1; echo loss 9 >&2",
    ],
)
def test_match_reads_stderr_if_stdout_has_no_match(lualike, script):
    assert answer(lualike("minimize --int x=3:3 --match 'loss (.*)' --json", script))["fun"] == 3


def test_a_line_of_stderr_does_not_stand_in_for_one_that_stdout_used_to_have(lualike):
    script = "echo initial loss 0 >&2; test -e seen || echo loss 5; touch seen"
    done = lualike("minimize --real x=0:1 --match 'loss (.*)' --json", script)
    assert (done.returncode, answer(done)["fun"]) == (1, 5) and "on stderr" in done.stderr


def test_the_summary_shows_the_line_that_was_read(lualike):
    done = lualike("minimize --int x=1:4 --journal j", "echo epoch $1")
    assert "read from    'epoch 1'" in done.stdout
    assert (
        "read from    a line like 'epoch "
        in lualike("minimize --int x=1:4 --journal j", "echo epoch $1").stdout
    )


def test_tol_ends_a_run_that_gains_nothing(lualike):
    result = answer(lualike("minimize --real x=0:1 --method random --tol 5 --json", "echo $1"))
    assert result["reason"] == "converged" and 100 <= result["nfev"] <= 200  # it is checked between batches
