"""The noisy problems by suite. "auto" was tuned on the suite "tuned" only."""

from noise_problems import (
    added,
    bbob,
    coco,
    inventory,
    limited,
    losses,
    mixed,
    multiplied,
    network,
    outliers,
    queues,
    risky,
    simulation,
    skewed,
    varying,
    whole_network,
)


def tuned(path):
    return {
        "sphere 4, added": bbob(1, 4, added),
        "ellipsoid 3, varying": bbob(10, 3, varying, 1000),
        "Rosenbrock 2, added": bbob(8, 2, added),
        "Rosenbrock 3, added": bbob(8, 3, added),
        "Rosenbrock 6, added": bbob(8, 6, added),
        "sector 2, outliers": bbob(6, 2, outliers),
        "Rastrigin 2, added": bbob(15, 2, added, 10),
        "21 peaks 2, added": bbob(22, 2, added),
        "powers 3, outliers": bbob(14, 3, outliers),
        "sphere 2, multiplied": bbob(1, 2, multiplied),
        "sector 4, multiplied": bbob(6, 4, multiplied),
        "cigar 3, varying": bbob(12, 3, varying, 100_000),
        "ellipsoid 8, added": bbob(10, 8, added, 30_000),
        "bowl 2, losses": risky(losses, 2),
        "network 1": network(path, 1),
        "network 4": network(path, 4),
        "network 6": network(path, 6),
        "network 9": network(path, 9),
        "whole network 2": whole_network(path, 2),
        "mixed sphere 4": mixed(1, 4, (4, 9), 1, 3),
        "discrete sector 3": mixed(6, 3, (4, 10, 10), 1, 10),
        "limited sphere 3": limited(1, 3, 0.5),
    }


def small(path):
    return {
        "inventory 2": simulation(2, inventory),
        "queues 3": simulation(3, queues),
        "network 17": network(path, 17),
        "network 20": network(path, 20),
        "steps 3, added": bbob(7, 3, added),
        "rotated Rosenbrock 3, varying": bbob(9, 3, varying),
        "ridge 2, outliers": bbob(13, 2, outliers, 10),
        "101 peaks 2, varying": bbob(21, 2, varying),
        "Schaffer 2, multiplied": bbob(17, 2, multiplied),
        "discus 4, outliers": bbob(11, 4, outliers, 1000),
    }


def wide(path):
    return {
        "bowl 5, skewed": risky(skewed, 5),
        "rotated Rosenbrock 6, added": bbob(9, 6, added, 10),
        "steps 8, outliers": bbob(7, 8, outliers, 3),
        "ridge 10, varying": bbob(13, 10, varying, 30),
    }


def mixed_or_limited(path):
    return {
        "whole network 18": whole_network(path, 18),
        "mixed ellipsoid 4": mixed(2, 4, (3, 12), 1, 10_000),
        "discrete powers 4": mixed(14, 4, (5, 8, 8, 8), 1),
        "limited powers 3, noisy limit": limited(14, 3, 0.5, 0.3),
        "limited ridge 4, exact limit": limited(13, 4, 0, 30),
    }


def bbob_noisy(path):
    """Each three functions in a row differ only in their noise, and share 2, 3 or 5 columns."""
    return {f"f{101 + k}": coco(101 + k, (2, 3, 5)[k // 3 % 3]) for k in range(30)}


# Each suite, and the seeds that the two slow peers get at 30, 100 and 300 evaluations a column.
SUITES = {
    "tuned": (tuned, {"PyBADS": (3, 0, 0), "Optuna GP": (0, 0, 0)}),
    "small": (small, {"PyBADS": (8, 4, 2), "Optuna GP": (2, 1, 0)}),
    "wide": (wide, {"PyBADS": (3, 2, 0), "Optuna GP": (1, 0, 0)}),
    "mixed": (mixed_or_limited, {"PyBADS": (4, 2, 0), "Optuna GP": (2, 0, 0)}),
    "bbob-noisy": (bbob_noisy, {"PyBADS": (2, 1, 0), "Optuna GP": (1, 0, 0)}),
}
