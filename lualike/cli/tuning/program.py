"""A program as an objective: a point goes in, and a cost, measurements or a `Failed` come out."""

import math
import re
import shlex
import signal

from attrs import define, field

from ...run.outcomes import Measures, Point
from ..goals import TIME
from ..summary import shortened, shown
from . import child
from .costline import Reading, Unreadable, read_line, read_match
from .measurements import is_object, read_object
from .output import Output, plain
from .provenance import Provenance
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
    goals: dict[str, str]  # each one's direction. A cost that has no name is under ""
    printed: list[str]  # the goals and the limited measurements that are to be read from the output
    match: re.Pattern[str] | None
    timed: bool
    timeout: float | None
    alarm: Alarm
    provenance: Provenance
    lines: dict[int, str] = field(factory=dict)  # the line that each trial's number was read from

    def __call__(self, point: Point, trial: int) -> float | Measures:
        words, stdout, stderr = self.template.fill(point, trial), Output(self.match), Output(self.match)
        feeds = stdout.feed if self.printed else ignore, stderr.feed if self.match else ignore
        try:
            done = child.run(words, *feeds, self.timeout, self.alarm)
        except OSError as error:
            hint = "" if not error.filename else SHELL_HINT if " " in words[0] else SCRIPT_HINT
            raise ValueError(f"cannot run {words[0]!r}: {error.strerror}{hint}") from None
        stdout.close()
        stderr.close()
        if reason := self.fault(done.status, stdout, stderr):
            raise Failed(reason, words, done.stderr, stdout.last)
        try:
            measures, reading = self.read(stdout, stderr) if self.printed else ({}, None)
            if self.timed:
                measures["" if "" in self.goals else TIME] = round(done.seconds, 6)
            if reason := self.worthless(measures):
                raise Failed(reason, words, done.stderr)
            self.provenance.succeeded(reading)
        except Unreadable as error:
            raise Unreadable(f"{error}\nThe command was {shlex.join(words)}") from None
        if reading and not math.isnan(reading.cost):
            self.lines[trial] = shortened(reading.line)
        return float(measures[""]) if "" in self.goals else measures

    def fault(self, status: int | None, stdout: Output, stderr: Output) -> str | None:
        if status is None:
            return f"timed out after {self.timeout:g} s"
        if status < 0:
            return f"killed by signal {-status} ({signal.strsignal(-status)})"
        if status:
            return f"exit status {status}"
        return "no line fits --match" if self.match and not (stdout.matched or stderr.matched) else None

    def read(self, stdout: Output, stderr: Output) -> tuple[Measures, Reading]:
        if self.match:
            reading = read_match(self.match, stdout.matched or stderr.matched or "")
            if not stdout.matched:  # so that a warning cannot stand in for a cost that stdout lacks
                reading = Reading(reading.cost, f"{reading.around} 2>", f"{reading.line} (on stderr)")
        elif is_object(stdout.last):
            return self.checked(read_object(stdout.last)), Reading(math.nan, "{}", stdout.last)
        elif self.printed == [""] or (self.timed and len(self.printed) == 1):
            reading = read_line(stdout.last)
        else:
            wanted = f"a JSON object that holds {', '.join(self.printed)}"
            raise Unreadable(f"the last line of stdout must be {wanted}, got {shown(stdout.last)}")
        return {self.printed[0]: reading.cost}, reading

    def checked(self, measures: Measures) -> Measures:
        if "" in self.goals:
            raise Unreadable(
                f"the last line holds the measurements {list(measures)}: name the cost with --goal, "
                "or point to it with --match"
            )
        if self.timed and TIME in measures:
            raise Unreadable(f"--time measures {TIME!r}, and the program prints that too: drop one of them")
        for name in self.printed:
            if name not in measures:
                raise Unreadable(f"the last line has no measurement {name!r}: it has {list(measures)}")
            if name in self.goals and type(measures[name]) not in (int, float, type(None)):
                raise Unreadable(f"the goal {name!r} must be a number, got {shown(str(measures[name]))}")
        return measures

    def worthless(self, measures: Measures) -> str | None:
        for name, direction in self.goals.items():
            value = measures[name]
            if value is None or not (value if direction == "min" else -value) < math.inf:
                return f"printed {'null' if value is None else value}" + f" for {name}" * bool(name)
        return None


def ignore(data: bytes) -> None:
    pass
