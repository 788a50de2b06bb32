"""A program as an objective: a point goes in, and a cost or a `Failed` comes out."""

import math
import re
import shlex
import signal
from typing import Any

from attrs import define

from . import child
from .output import Reading, Stdout, Unreadable, plain, shown
from .signals import Alarm
from .template import Template

STDERR_LINES = 10  # how many are shown
SHELL_HINT = " (there is no shell: give each argument apart, or use bash -o pipefail -c 'a | b')"
SCRIPT_HINT = " (a script must be executable, begin with #! and be given as ./name)"


class Failed(Exception):
    """The program gave no cost for this point. The text, which goes in the journal, says why."""

    def __init__(self, reason: str, words: list[str], stderr: bytes, stdout: str = "") -> None:
        self.reason, self.command, self.stdout = reason, shlex.join(words), stdout
        self.stderr = [line for line in plain(stderr).splitlines() if line.strip()][-STDERR_LINES:]
        super().__init__(f"{reason}; stderr: {self.stderr[-1][-200:]}" if self.stderr else reason)

    def details(self) -> str:
        ending = f" (stdout ended with {shown(self.stdout)})" if self.stdout else ""
        return "\n".join([f"{self.command}: {self.reason}{ending}", *(f"  | {line}" for line in self.stderr)])


@define
class Program:
    template: Template
    direction: str
    match: re.Pattern[str] | None
    timed: bool
    timeout: float | None
    alarm: Alarm
    first: Reading | None = None

    def __call__(self, point: Any) -> float:
        words, stdout = self.template.fill(point), Stdout(self.match)
        try:
            done = child.run(words, ignore if self.timed else stdout.feed, self.timeout, self.alarm)
        except OSError as error:
            hint = "" if not error.filename else SHELL_HINT if " " in words[0] else SCRIPT_HINT
            raise ValueError(f"cannot run {words[0]!r}: {error.strerror}{hint}") from None
        if done.status != 0:
            raise Failed(self.ending(done.status), words, done.stderr, stdout.last)
        try:
            return done.seconds if self.timed else self.cost(stdout, words, done.stderr)
        except Unreadable as error:
            raise Unreadable(f"{error}\nThe command was {shlex.join(words)}") from None

    def cost(self, stdout: Stdout, words: list[str], stderr: bytes) -> float:
        if not (reading := stdout.reading()):
            raise Failed("no line of stdout fits --match", words, stderr, stdout.last)
        if math.isnan(reading.cost) or reading.cost == (math.inf if self.direction == "min" else -math.inf):
            raise Failed(f"printed {reading.cost}", words, stderr)
        return self.comparable(reading)

    def ending(self, status: int | None) -> str:
        if status is None:
            return f"timed out after {self.timeout:g} s"
        if status < 0:
            return f"killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exit status {status}"

    def comparable(self, reading: Reading) -> float:
        """The cost, unless its unit has changed: 1.2s must not beat 900ms."""
        if reading.cost and math.isfinite(reading.cost):
            self.first = first = self.first or reading
            if reading.scale != first.scale:
                change = f"from {shown(first.text)} to {shown(reading.text)}"
                raise Unreadable(f"the unit changed {change}: print every cost in one unit")
        return reading.cost


def ignore(data: bytes) -> None:
    pass
