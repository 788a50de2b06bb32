"""Does `lualike minimize --time` report a time that fresh runs confirm? python tests/bench/noise_time.py

xz compresses some of this project's source. The fresh runs follow at once, timed from start to exit.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import lualike

FRESH = 30
COLUMNS = ["--int", "level=0:6", "--sym", "finder=hc3,hc4,bt2,bt4", "--int", "nice=8:273"]


def seconds_of(words):
    began = time.monotonic()
    subprocess.run(words, capture_output=True, check=True)
    return time.monotonic() - began


def compared(command, budget, seed):
    """The reported time and its stderr, then the mean of the fresh runs and its stderr."""
    options = ["--time", "--json", "--budget", str(budget), "--seed", str(seed)]
    tuning = [sys.executable, "-m", "lualike", "minimize", *COLUMNS, *options, "--", *command]
    found = json.loads(subprocess.run(tuning, capture_output=True, check=True).stdout)
    fresh = [seconds_of([word.format(**found["x"]) for word in command]) for _ in range(FRESH)]
    return found["fun"], found["stderr"], np.mean(fresh), np.std(fresh, ddof=1) / FRESH**0.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--budget", type=int, default=50)
    parser.add_argument("--sleep", action="store_true", help="time a sleep instead, which load hardly slows")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile() as data:
        data.write(
            b"".join(map(Path.read_bytes, sorted(Path(lualike.__file__).parent.rglob("*.py"))))[:200_000]
        )
        data.flush()
        command = ["xz", "-c", "--lzma2=preset={level},mf={finder},nice={nice}", data.name]
        if options.sleep:
            command = ["sh", "-c", "sleep 0.01{level} # {finder} {nice}"]
        runs = 1000 * np.array([compared(command, options.budget, seed) for seed in range(options.seeds)])
    for run in runs:
        print("reported {:.1f} +/- {:.1f} ms, fresh {:.1f} +/- {:.1f}".format(*run))
    reported, error, fresh, fresh_error = runs.T
    print(f"within two standard errors: {np.sum(abs(fresh - reported) <= 2 * np.hypot(error, fresh_error))}")
    logs = np.log(fresh / reported)
    print(f"fresh over reported: {np.exp(logs.mean()):.3f} +/- {logs.std(ddof=1) / len(logs) ** 0.5:.3f}")


if __name__ == "__main__":
    main()
