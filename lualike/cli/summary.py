"""A Result for a person to read, or for a program."""

import json
import math
import shlex
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ..run.evaluations import Evaluation
from ..run.result import Result, with_error
from .columns import Columns, values_of
from .goals import spelt

REASONS_SHOWN = 5
FRONT_SHOWN = 20
PREFIX, SUFFIX = "Failed: ", "; stderr: "  # around the reason, in an evaluation's error


def say(message: str) -> None:
    """Write to stderr. If nobody is reading it, that is no reason to lose a result."""
    if sys.stderr:
        with suppress(OSError):
            print(message, file=sys.stderr)


def shown(text: str) -> str:
    return repr(shortened(text))


def shortened(text: str) -> str:
    return text if len(text) <= 210 else f"{text[:100]} ... {text[-100:]}"


def as_text(result: Result, columns: Columns, more: Mapping[str, str | None]) -> str:
    """`more` has the caller's own rows."""
    best, front = result.best, len(result.goals) > 1 and result.front
    label = "nearest miss" if best and not result.front else "chosen" if front else "best"
    rows = [
        (label, value_of(result) if best else "none"),
        ("at", best and pairs(values_of(best.x, columns))),
        ("measured", best and best.measures.keys() - result.goals and shortened(pairs(best.measures))),
        ("trial", best and trial_of(best, result.repeats)),
        ("limits", result.constraints and feasibility(result)),
        ("evaluations", f"{result.nfev} ({result.nfail} failed)"),
        ("failures", ", ".join(f"{why} (x{n})" for why, n in errors_of(result).most_common(REASONS_SHOWN))),
        ("stopped by", result.reason),
        ("seed", str(result.seed)),
        *(("note", remark) for remark in result.remarks),
        *more.items(),
    ]
    lines = [f"{label:12} {text}" for label, text in rows if text]
    return "\n".join(lines + (front_table(result, columns) if front else []))


def value_of(result: Result) -> str:
    if len(result.goals) > 1:
        return pairs(dict(zip(result.goals, result.fun, strict=True)))
    name = "".join(f"{name}=" for name in result.goals)
    if not result.stderr > 0:
        return name + text_of(result.fun)
    source = f"mean of {result.repeats}" if result.repeats > 1 else "measured once"
    return f"{name}{with_error(result.fun, result.stderr)} ({source}, and its standard error)"


def trial_of(best: Evaluation, repeats: int) -> str:
    if repeats > 1:
        return f"{best.trial}, the last of those {repeats}"
    return str(best.trial) + f", which took {best.seconds:.3g} s" * (best.seconds >= 0)


def text_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return ",".join(map(str, value.tolist()))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def pairs(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={shlex.quote(text_of(value))}" for name, value in values.items())


def feasibility(result: Result) -> str:
    limits = ", ".join(spelt(name, *ends) for name, ends in result.constraints.items())
    return f"{limits}: met by {sum(item.feasible for item in result.history)} of {result.nfev} evaluations"


def errors_of(result: Result) -> Counter[str]:
    errors = [item.error for item in result.history if item.error] if result.nfail else []
    return Counter(error.removeprefix(PREFIX).partition(SUFFIX)[0] for error in errors)


def is_chosen(result: Result, item: Evaluation) -> bool:
    return result.best is not None and item.trial == result.best.trial


def front_table(result: Result, columns: Columns) -> list[str]:
    """A long front is thinned evenly. Its ends and the chosen point stay."""
    front = result.front
    kept = set(np.linspace(0, len(front) - 1, FRONT_SHOWN).round().tolist())
    table = [[" ", "trial", *result.goals, *columns]]
    for k, item in enumerate(front):
        if k in kept or is_chosen(result, item):
            cells = item.trial, *item.fun, *(values_of(item.x, columns).get(name, "-") for name in columns)
            texts = [
                f"{cell:.6g}" if isinstance(cell, float) and cell % 1 else text_of(cell) for cell in cells
            ]
            table.append(["*" if is_chosen(result, item) else " ", *texts])
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    thinned = f"; {len(table) - 1} are shown, and --json has all" * (len(table) <= len(front))
    heading = f"{'front':12} {len(front)} points that no other beats in every goal (* is chosen{thinned})"
    return [heading, *("  " + "  ".join(map(str.rjust, row, widths)) for row in table)]


def as_json(result: Result, columns: Columns, **more: Any) -> str:
    """Strict JSON, which has no NaN or infinity: NaN is null, and an infinite number is text."""
    found = dict.fromkeys(("x", "fun", "trial", "measures", "seconds"))
    if result.best:
        found = described(result.best, columns) | {"fun": result.fun}
    found |= {"stderr": result.stderr if result.best else None, "feasible": bool(result.front)}
    found |= {name: getattr(result, name) for name in ("nfev", "nfail", "reason", "seed", "goals", "remarks")}
    found["errors"] = errors_of(result)
    if len(result.goals) > 1:
        found["front"] = [
            described(item, columns) | {"chosen": is_chosen(result, item)} for item in result.front
        ]
    return json.dumps(strict(found | more), allow_nan=False)


def described(item: Evaluation, columns: Columns) -> dict[str, Any]:
    x = values_of(item.x, columns)
    plain = {name: str(value) if isinstance(value, tuple) else value for name, value in x.items()}
    return {"x": plain, **{name: getattr(item, name) for name in ("fun", "trial", "measures", "seconds")}}


def strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(strict, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
