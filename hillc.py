"""Two ways to minimise f by sampling a model: a port of Tim Menzies' hillc.lua.

`rsearch` only samples. `climb` also learns: good rows join a clone, which is the next model.
f has no minimum, so the numbers keep falling for as long as the model keeps any spread.
With no flag, this script gives a short tour.
"""

import argparse
import math
from collections.abc import Callable, Sequence
from statistics import median

from lualike import DATA, NUM, add, clone, floor_sd, randomseed, sample, smooth, top

SEED = 42
Step = Callable[[DATA], tuple[DATA, NUM]]


def f(x: Sequence[float]) -> float:
    return 1.61 + 2.1 * x[0] - 3.5 * x[1] ** 3 + 4 * x[2] ** 3 - 5 * x[3] ** 4


def MODEL() -> DATA:
    return DATA([NUM(100, 1), NUM(20, 5), NUM(10, 4), NUM(3, 2)])


def rsearch(model: DATA) -> tuple[float, list[float]]:
    """The best score among 1000 samples, and its row."""
    seen, best, best_row = NUM(), math.inf, []
    for _ in range(1000):
        row = sample(model)
        score = add(seen, f(row))
        if score < best:
            best, best_row = score, row
    return best, best_row


def climb(model: DATA) -> tuple[DATA, NUM]:
    """A model of the samples that score over one sd below the running mean, and a NUM of all scores."""
    seen, elites = NUM(), clone(model)
    for _ in range(100):
        row = sample(model)
        score = add(seen, f(row))
        if seen.sd > 0 and (score - seen.mu) / seen.sd < -1:
            add(elites, row)
    return (elites if elites.n else model), seen


def robust_climb(model: DATA) -> tuple[DATA, NUM]:
    """Not in the Lua: always ten elites, only part of the way to them, and never an sd below 1."""
    seen, elites = NUM(), clone(model)
    rows = [sample(model) for _ in range(100)]
    for row, weight in zip(rows, top(10)([add(seen, f(row)) for row in rows]), strict=True):
        if weight:
            add(elites, row)
    return floor_sd(smooth(elites, model, 0.7), 1), seen


def show_rsearch(seed: int) -> None:
    randomseed(seed)
    text = f"{rsearch(MODEL())[0]:.14g}"
    print(text + ".0" if text.lstrip("-").isdigit() else text)  # Lua marks a whole float


def climbs(step: Step, seed: int, rounds: int) -> list[NUM]:
    """Chain `rounds` climbs from a fresh model, and return the scores that each one saw."""
    randomseed(seed)
    model, scores = MODEL(), []
    for _ in range(rounds):
        model, seen = step(model)
        scores.append(seen)
    return scores


def show_climb(seed: int) -> None:
    for seen in climbs(climb, seed, 10):
        print(f"{math.floor(seen.mu):10} {math.floor(seen.sd):10}")


def show_race(seeds: range, rounds: int) -> None:
    runs = [[climbs(step, seed, rounds) for seed in seeds] for step in (climb, robust_climb)]
    print(f"{'round':>10} {'climb':>10} {'robust':>10}")
    for i in range(4, rounds, 5):
        print(f"{i + 1:10}", *(f"{median(run[i].mu for run in kind):10.0f}" for kind in runs))
    stalled = (sum(run[-1].mu > 1.01 * run[-6].mu for run in kind) for kind in runs)  # f is below 0
    print(f"{'stalled':>10}", *(f"{n} of {len(seeds)}".rjust(10) for n in stalled), end="")
    print("   (gained under 1% in the last five rounds)")


def tour() -> None:
    print("Minimise f = 1.61 + 2.1*x1 - 3.5*x2^3 + 4*x3^3 - 5*x4^4. It has no minimum: lower is better.")
    print("\n1. Random search (--rsearch): the best of 1000 samples of a fixed model.")
    show_rsearch(SEED)
    print("\n2. The climb (--climb): ten rounds of 100 samples, refitting the model to the good ones.")
    print(f"{'mean f':>10} {'sd of f':>10}")
    show_climb(SEED)
    print("\n3. Each refit tends to narrow the model, until the climb stalls on a slope that never ends.")
    print("   The robust climb takes the top 10, smooths, and floors each sd. It starts no faster, but it")
    print("   keeps going. One seed can flatter either, so here is the median mean f over seeds 1 to 21.")
    show_race(range(1, 22), 30)
    print("\nNext: docs/tutorial.md")


class Show(argparse.Action):
    """Runs each flag as it is read, as the Lua script does."""

    def __call__(
        self, parser: object, namespace: argparse.Namespace, seed: object, flag: object = None
    ) -> None:
        assert isinstance(seed, int)
        namespace.shown = True
        (show_climb if flag == "--climb" else show_rsearch)(seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, what in ("--rsearch", "the best of 1000 samples"), ("--climb", "mean and sd of ten climbs"):
        help = f"print {what}, as Lua does (default seed: {SEED})"
        parser.add_argument(flag, action=Show, nargs="?", type=int, const=SEED, metavar="seed", help=help)
    if not hasattr(parser.parse_args(), "shown"):
        tour()


if __name__ == "__main__":
    main()
