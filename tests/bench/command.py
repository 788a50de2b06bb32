"""How much the command adds to each run of a program: python tests/bench/command.py

The installed command runs `echo` with --method cem, and so does a bare loop of subprocess.run. Each is
timed for a short and a long run, so that the difference leaves out start-up. The rounds are interleaved,
and each figure is their median.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SHORT, LONG, ROUNDS = 100, 1100, 5
NAMES = [f"x{j}" for j in range(10)]
BARE = """
import subprocess, sys
for _ in range(int(sys.argv[1])):
    float(subprocess.run([sys.argv[2], "0.5"], capture_output=True, check=True).stdout)
"""


def bare(n, program):
    subprocess.run([sys.executable, "-c", BARE, str(n), program], check=True)


def command(n, program, *options):
    """Ten columns. `echo` prints them all, and --match picks the first."""
    columns = [word for name in NAMES for word in ("--real", f"{name}=-5:5")]
    search = ["--method", "cem", "--seed", "0", "--budget", str(n), "--match", r"^(\S+)", "--json", *options]
    words = ["minimize", *columns, *search, "--", program, *(f"{{{name}}}" for name in NAMES)]
    assert json.loads(subprocess.check_output([sys.executable, "-m", "lualike", *words]))["nfev"] == n


def journalled(n, program):
    with tempfile.TemporaryDirectory() as folder:
        command(n, program, "--journal", str(Path(folder, "run.jsonl")), "--timeout", "60")


def clocks():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), usage.ru_utime + usage.ru_stime])


def per_run(way):
    """Wall and CPU milliseconds for each run of the program."""
    before = clocks()
    way(SHORT, "echo")
    between = clocks()
    way(LONG, "echo")
    return 1000 * ((clocks() - between) - (between - before)) / (LONG - SHORT)


def main():
    ways = {"bare subprocess.run": bare, "lualike": command, "with --journal --timeout": journalled}
    times = np.median([[per_run(way) for way in ways.values()] for _ in range(ROUNDS)], axis=0)
    print(f"{'ms a run':26}{'wall':>8}{'added':>8}{'CPU':>8}{'added':>8}   (target: under 2 added)")
    for name, (wall, cpu), (more_wall, more_cpu) in zip(ways, times, times - times[0], strict=True):
        print(f"{name:26}{wall:8.2f}{more_wall:8.2f}{cpu:8.2f}{more_cpu:8.2f}")


if __name__ == "__main__":
    main()
