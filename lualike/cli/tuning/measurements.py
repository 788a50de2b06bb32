"""Read a line that is a JSON object as a dict of measurements."""

import json
from collections.abc import Iterator
from typing import Any

from ...run.outcomes import Measures
from ..summary import shown
from .costline import Unreadable

LARGEST_INT = 2**63  # NumPy holds no whole number from here on


def is_object(line: str) -> bool:
    return line.lstrip("\ufeff \t").startswith("{")


def read_object(line: str) -> Measures:
    """The keys of an inner object are joined to their parent's, as in "test.loss"."""
    try:
        found = json.loads(line.lstrip("\ufeff"), object_pairs_hook=each_once, parse_int=whole)
        return each_once(list(flattened("", found)))
    except (RecursionError, ValueError) as error:
        advice = "print one JSON object on one line, or point to the cost with --match"
        raise Unreadable(f"the last line, {shown(line)}, is not sound JSON ({error}): {advice}") from None


def whole(digits: str) -> float:
    return int(digits) if abs(float(digits)) < LARGEST_INT else float(digits)


def each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("it has a name twice")
    return found


def flattened(prefix: str, found: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A list that is no 1-D array of numbers or of texts is kept as its JSON."""
    for name, value in found.items():
        if isinstance(value, dict):
            yield from flattened(f"{prefix}{name}.", value)
        elif isinstance(value, list) and not any({*map(type, value)} <= of for of in ({int, float}, {str})):
            yield prefix + name, json.dumps(value)
        else:
            yield prefix + name, value
