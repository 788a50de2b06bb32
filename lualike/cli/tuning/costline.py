"""Read one number from a line, and the text around it. Nothing is guessed, and no unit is understood."""

import re
import unicodedata
from typing import NamedTuple

from ..summary import shown

NUMBER = r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|(?:nan|inf|infinity)\b)"
LINE = re.compile(
    rf"""(?P<before> .*[:=]\ ? | [^\W\d][\w.@/-]*\ )??  # a label, or one word
    (?P<currency> [^\w\s+.-] )?
    (?!0x\w) (?P<number> (?>{NUMBER}) )
    (?P<after> \.? | (?:[^\W\d_]|[%°/])[^\s\d]* | \ \S+ )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
LOOSE = re.compile(rf"(?<![\w.@])(?:[0-9]|{NUMBER})", re.IGNORECASE)  # a number that is no part of a name
LONGEST = 500  # characters; no cost line is longer
# What shows that a --match has caught only a part of a number, at its two ends.
CUT_BEFORE = re.compile(r"(?:[0-9]|(?<![^\W\d])\.|(?<![\w-])-|[0-9][eE][+-]?)\Z")
CUT_AFTER = re.compile(r"\.?[0-9]|[eE][+-]?[0-9]")
UNIT = re.compile(r"\s*([^\W\d_]*)")
ADVICE = r"point to the cost with --match, as in --match 'loss (\S+)'"


class Unreadable(ValueError):
    """The output holds no one cost. That is a fault in the command, not a failed evaluation."""


class Reading(NamedTuple):
    cost: float
    around: str  # the text around the number, with # in its place
    line: str


def read_line(line: str) -> Reading:
    if not line:
        raise Unreadable("the program printed nothing to stdout: print the cost there, or use --time")
    if not (reading := only_number(line)):
        raise Unreadable(f"expected one plain number on the last line, got {shown(line)}: {ADVICE}")
    return reading


def read_match(pattern: re.Pattern[str], line: str) -> Reading:
    """The word after the group is its unit: as much of it as the pattern covers, if that goes on."""
    match = [*pattern.finditer(line)][-1]
    group, (start, end) = match[1] or "", match.span(1)
    if not (reading := only_number(group)):
        raise Unreadable(f"--match must capture one plain number, got {shown(group)} from {shown(line)}")
    before = line[max(0, start - 4) : start].replace("−", "-")
    if (group[0].isdigit() and CUT_BEFORE.search(before) and not before.endswith("..")) or (
        group[-1].isdigit() and CUT_AFTER.match(line, end)
    ):
        raise Unreadable(
            rf"--match captures only a part of a number, {shown(group)} from {shown(line)}: use (\S+)"
        )
    unit = UNIT.match(line[end : match.end() if match.end() > end else None])
    return Reading(reading.cost, f"{reading.around} {unit[1] if unit else ''}".strip(), line)


def only_number(text: str) -> Reading | None:
    """The number in the text, unless anything else there could be a part of it, or another number."""
    tidy = " ".join(text.replace("−", "-").replace("\ufeff", "").split()) if len(text) <= LONGEST else ""
    if not (match := LINE.fullmatch(tidy)):
        return None
    before, currency, number, after = match.groups("")
    unit = after.strip()
    if currency and unicodedata.category(currency) != "Sc":
        return None
    if unit[:1].isnumeric() or unit[:1] in ("-", "+", "–") or LOOSE.search(f"{before} {unit}"):
        return None
    return Reading(float(number), " ".join(f"{before} {currency}# {unit}".split()), text)
