"""What running costs: how busy workers are, and the time to write and resume a journal.

python tests/bench/running.py      # about a minute; needs two idle cores
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lualike import CEM, Restart, Search, minimize, read_journal

SPACE = [(-5, 5)] * 10
OPTIONS = {"seed": 0, "progress": False}


def sphere(x):
    return x @ x


def sleeping(x):
    time.sleep(0.2)
    return sphere(x)


def burning(x):
    """50 ms of this thread's own CPU time, so that sharing a core cannot shorten it."""
    until = time.thread_time() + 0.05
    while time.thread_time() < until:
        sum(range(1000))
    return sphere(x)


def seconds(work, *args, **options):
    began = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - began


def threads():
    with ThreadPoolExecutor(32) as pool:
        wall = seconds(minimize, sleeping, SPACE, method=CEM(n=64), budget=640, workers=pool, **OPTIONS)
    yield "32 threads, CEM(n=64), 640 sleeps of 0.2 s", f"{640 * 0.2 / (32 * wall):.1%} busy", "85% or more"


def batch_ends(workers):
    """When each batch of 100 ended, and last when the call returned."""
    ends, began = [], time.perf_counter()

    def clock(result):
        ends.append(time.perf_counter() - began)

    clock(minimize(burning, SPACE, method="cem", budget=400, workers=workers, callback=clock, **OPTIONS))
    return ends


def processes():
    one, two = batch_ends(1), batch_ends(2)
    whole, steady = one[-1] / two[-1], (one[-2] - one[0]) / (two[-2] - two[0])
    yield "2 processes, 400 evaluations of 50 ms, whole call", f"{whole:.2f} times one", "1.8 or more"
    yield "the same after the first batch, so with no start-up", f"{steady:.2f} times one", ""


def journal_cost(folder, n=20_000):
    for name, method in ("CEM", Restart("cem")), ("RAS", Restart("ras")):
        added = []
        for repeat in range(5):
            bare, logged = (
                seconds(minimize, sphere, SPACE, method=method, budget=n, journal=journal, **OPTIONS)
                for journal in (None, folder / f"{name}{repeat}.jsonl")
            )
            added.append((logged - bare) / n * 1e6)
        yield (
            f"journal under {name}, median of 5",
            f"{statistics.median(added):.1f} µs an evaluation",
            "under 50",
        )


def resume(folder, n=100_000):
    path, method = folder / "long.jsonl", Restart("cem")
    unbroken = Search(SPACE, method=method, seed=0, journal=path)
    unbroken.run(sphere, budget=n, progress=False)
    began = time.perf_counter()
    resumed = Search(SPACE, method=method, journal=path)
    wall = time.perf_counter() - began
    assert resumed.result.nfev == n and (resumed.ask()[0] == unbroken.ask()[0]).all()
    yield (
        f"resume {n:,} CEM evaluations ({path.stat().st_size / 1e6:.0f} MB)",
        f"{wall:.2f} s",
        "a few seconds",
    )
    yield "read_journal on the same file", f"{seconds(read_journal, path):.2f} s", ""


def main():
    print("| sphere, d = 10, wall time | measured | target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for rows in threads(), processes(), journal_cost(Path(name)), resume(Path(name)):
            for row in rows:
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
