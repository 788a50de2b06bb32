"""The default method's own time and memory: python tests/bench/auto_costs.py"""

import contextlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import ioh
import numpy as np
from bbob import ours
from bbob_peers import PEERS, starts
from bbob_runs import Finished
from scipy import optimize

import lualike

SOLVERS = {"auto": ours(), "pycma": PEERS["pycma"], "lq-cma-es": PEERS["lq-cma-es"]}


def clocked(solve, f, d, seed, budget):
    """The CPU time at the end of each evaluation."""
    times = [time.process_time()]

    def counted(x):
        y = f(x)
        times.append(time.process_time())
        if len(times) > budget:
            raise Finished
        return y

    with contextlib.suppress(Finished):
        solve(counted, d, seed)
    return np.array(times)


def cobyqa(f, d, seed):
    for start in starts(d, seed):
        optimize.minimize(f, start, method="COBYQA", bounds=[(-5, 5)] * d)


def overhead():
    solvers, functions = SOLVERS | {"COBYQA": cobyqa}, range(2, 25, 4)
    for solve in solvers.values():  # so that no import is timed
        clocked(solve, ioh.get_problem(8, 101, 10), 10, 1, 100)
    for first, last in (0, 100), (100, 1000):
        spent = dict.fromkeys(solvers, 0)
        for function in functions:
            for name, solve in solvers.items():
                times = clocked(solve, ioh.get_problem(function, 101, 10), 10, function, last)
                spent[name] += np.diff(times)[first:last].mean() / len(functions)
        print(
            f"d = 10, µs for evaluations {first} to {last}:",
            ", ".join(f"{k} {1e6 * t:.0f}" for k, t in spent.items()),
        )
    times = clocked(SOLVERS["auto"], ioh.get_problem(15, 101, 10), 10, 1, 100_000)
    for first, last in (0, 1000), (1000, 10_000), (10_000, 100_000):
        print(f"  auto, evaluations {first} to {last}: {1e6 * np.diff(times)[first:last].mean():.0f} µs")


def threads(seconds=0.2, budget=32 * 30):
    def f(x):
        time.sleep(seconds)
        return lualike.problems.rastrigin(x - 1.3)

    with ThreadPoolExecutor(32) as pool:
        began = time.perf_counter()
        lualike.minimize(f, [(-5, 5)] * 10, workers=pool, batch=32, budget=budget, seed=1)
    print(f"batch=32 keeps 32 threads {budget * seconds / 32 / (time.perf_counter() - began):.1%} busy")


def memory(keep_history):
    budget = 10_000 if keep_history else 100_000
    program = f"""
import lualike, lualike.problems as p, re
space = [(-5, 5)] * 1000
lualike.minimize(lambda x: p.ackley(x - 1.3), space, seed=1, budget={budget}, keep_history={keep_history})
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024)"""
    return int(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)


if __name__ == "__main__":
    import lualike.problems

    overhead()
    threads()
    print(f"d = 1000: {memory(True)} MB at 10,000 evaluations, {memory(False)} MB at 100,000 without history")
