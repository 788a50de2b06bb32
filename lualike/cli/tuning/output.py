"""Follow a program's output as it comes, in bounded memory."""

import re

LONGEST_LINE = 2**20  # bytes; a longer line loses its beginning
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\r\n]*\a?|[ -/]*[0-~])")  # ECMA-48's sequences
CUT = b"... "  # stands for the beginning that a line has lost


class Output:
    """Fed a stream, it keeps the last line that is not blank, and the last one that fits the pattern."""

    def __init__(self, pattern: re.Pattern[str] | None) -> None:
        self.pattern = pattern
        self.unfinished = bytearray()
        self.last = ""
        self.matched: str | None = None

    def feed(self, data: bytes) -> None:
        if end := max(data.rfind(b"\n"), data.rfind(b"\r")) + 1:
            lines = re.split("[\r\n]", plain(self.unfinished + data[:end]))
            self.last = next(filter(str.strip, reversed(lines)), self.last)
            if self.pattern:
                self.matched = next(filter(self.pattern.search, filter(None, reversed(lines))), self.matched)
            self.unfinished.clear()
        self.unfinished += data[end:]
        if len(self.unfinished) > LONGEST_LINE:
            del self.unfinished[:-LONGEST_LINE]
            self.unfinished[: len(CUT)] = CUT

    def close(self) -> None:
        self.feed(b"\n")


def plain(data: bytes | bytearray) -> str:
    return ESCAPES.sub("", data.decode(errors="replace"))
