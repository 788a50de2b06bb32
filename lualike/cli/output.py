"""Read a cost from a program's stdout: in bounded memory, and never by guessing."""

import re
from typing import NamedTuple

LONGEST_LINE = 2**20  # bytes; a longer line loses its beginning
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\r\n]*\a?|[ -/]*[0-~])")  # ECMA-48's sequences
WORD = re.compile(r"[\w.+\-–$]+")
# A word that is no number at all: it has no digits, or it is a name such as f1 or layer2.loss.
LABEL = re.compile(r"\D*|[^\W\d]\w*(?:[.-][^\W\d]\w*)*\.*")
SPECIAL = re.compile(r"([+-]?(?:nan|inf|infinity))\.?", re.IGNORECASE)
NUMBER = re.compile(r"(?!-?0[xX]\w)\$?([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([^\W\d_]*)\.?")
# Units that programs swap as a number grows, so that 900ms comes before 1.2s.
SCALE = re.compile(r"[nuµμm]?s(?:ec|econd)?|m|min|minute|h|hour|[kKMGT]i?[Bb]?|B|byte")
ADVICE = r"point to the cost with --match, as in --match 'loss (\S+)'"


class Unreadable(ValueError):
    """The output holds no one cost. That is a fault in the command, not a failed evaluation."""


class Reading(NamedTuple):
    cost: float
    scale: str  # its unit, if that is one of time or size
    text: str


class Stdout:
    """Fed a program's stdout as it comes, it keeps the last line that is not blank, and the last match."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self.pattern = pattern
        self.unfinished = bytearray()
        self.last = ""
        self.matched: str | None = None  # the whole line

    def feed(self, data: bytes) -> None:
        if end := max(data.rfind(b"\n"), data.rfind(b"\r")) + 1:
            lines = plain(self.unfinished + data[:end]).splitlines()
            self.last = next(filter(str.strip, reversed(lines)), self.last)
            if self.pattern:
                self.matched = next(filter(self.pattern.search, reversed(lines)), self.matched)
            self.unfinished.clear()
        self.unfinished += data[end:]
        del self.unfinished[:-LONGEST_LINE]

    def reading(self) -> Reading | None:
        """Call at the end. None if no line fits the pattern."""
        if self.unfinished:
            self.feed(b"\n")
        if not self.pattern:
            return read_line(self.last)
        return None if self.matched is None else read_match(self.pattern, self.matched)


def plain(data: bytes | bytearray) -> str:
    return ESCAPES.sub("", data.decode(errors="replace"))


def read_line(line: str) -> Reading:
    if not line:
        raise Unreadable("the program printed nothing to stdout: print the cost there, or use --time")
    if len(line) > LONGEST_LINE // 4 or not (reading := only_number(line)):  # a long line may have been cut
        raise Unreadable(f"expected one plain number on the last line, got {shown(line)}: {ADVICE}")
    return reading


def read_match(pattern: re.Pattern[str], line: str) -> Reading:
    group = [*pattern.finditer(line)][-1][1] or ""
    if not (reading := only_number(group)):
        raise Unreadable(f"--match must capture one plain number, got {shown(group)} from {shown(line)}")
    return reading


def only_number(text: str) -> Reading | None:
    """The number in the text, unless there is none, or anything else that could be part of one."""
    words = WORD.findall(text.replace("−", "-"))
    found = [i for i, word in enumerate(words) if SPECIAL.fullmatch(word) or not LABEL.fullmatch(word)]
    if len(found) != 1:
        return None
    word, following, *_ = *words[found[0] :], ""
    if special := SPECIAL.fullmatch(word):
        return Reading(float(special[1]), "", text)
    if not (number := NUMBER.fullmatch(word)) or number[2][:1].isnumeric():  # such as the ² of 10²
        return None
    unit = (number[2] or following).rstrip(".")
    unit = unit.removesuffix("s") if len(unit) > 3 else unit
    return Reading(float(number[1]), unit if SCALE.fullmatch(unit) else "", text)


def shown(text: str) -> str:
    return repr(text if len(text) <= 200 else f"{text[:100]} ... {text[-100:]}")
