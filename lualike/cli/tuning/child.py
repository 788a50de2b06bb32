"""Run a program once, in a process group of its own, and leave nothing of that group behind."""

import math
import os
import select
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from time import monotonic
from typing import NamedTuple

from .signals import Alarm

STDERR_BYTES = 4096  # how much of the end of stderr is kept
LINGER = 0.2  # seconds to wait for output after the exit, which a `tee` may still be passing on
GRACE = 1.0  # seconds between SIGTERM and SIGKILL
Feed = Callable[[bytes], None]


class Exit(NamedTuple):
    status: int | None  # negative for a signal; None after the timeout
    seconds: float
    stderr: bytes


def run(words: list[str], on_stdout: Feed, on_stderr: Feed, timeout: float | None, alarm: Alarm) -> Exit:
    alarm.check()
    began = monotonic()
    with Popen(words, bufsize=0, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, start_new_session=True) as process:
        try:
            child = Child(process, on_stdout, on_stderr)
            exited = child.watch(began + (timeout or math.inf), alarm)
        finally:
            signal_group(process, signal.SIGKILL)
    status = process.returncode if exited else None
    if status is None:
        alarm.check()
    elif -status in alarm.signals or status - 128 in alarm.signals:
        alarm.check(LINGER)  # a scheduler signals every process of a job, and may reach the child first
    return Exit(status, child.ended - began, child.stderr)


class Child:
    """A running program. Its exit shows as one more pipe that closes, so one `poll` waits for everything.

    The end of its output cannot stand for its exit: a background process may hold the pipes open.
    """

    def __init__(self, process: "Popen[bytes]", on_stdout: Feed, on_stderr: Feed) -> None:
        assert process.stdout and process.stderr
        self.process, self.stderr, self.ended = process, b"", math.inf
        self.pass_on = on_stderr
        self.exit, writer = os.pipe()
        self.open = {
            process.stdout.fileno(): on_stdout,
            process.stderr.fileno(): self.on_stderr,
            self.exit: on_stdout,
        }
        threading.Thread(target=self.wait, args=(writer,), daemon=True).start()

    def wait(self, writer: int) -> None:
        self.process.wait()
        self.ended = monotonic()
        os.close(writer)

    def on_stderr(self, data: bytes) -> None:
        self.pass_on(data)
        self.keep(data)

    def keep(self, data: bytes) -> None:
        self.stderr = (self.stderr + data)[-STDERR_BYTES:]

    def watch(self, deadline: float, alarm: Alarm) -> bool:
        """Follow the program to its end. False if the deadline or the alarm came first."""
        try:
            while self.exit in self.open and self.read(deadline, alarm.pipe):
                pass
            if exited := self.ended < math.inf:
                self.drain(LINGER)
                self.open = dict.fromkeys(self.open, self.keep)  # what comes later is no result
            signal_group(self.process, signal.SIGTERM)
            self.drain(GRACE)
            return exited
        finally:
            os.close(self.exit)

    def drain(self, seconds: float) -> None:
        deadline = monotonic() + seconds
        while self.open and self.read(deadline):
            pass

    def read(self, deadline: float, *alarms: int) -> bool:
        """Wait for output, and pass it on. False once the deadline has passed or an alarm has rung."""
        poll = select.poll()
        for pipe in (*self.open, *alarms):
            poll.register(pipe, select.POLLIN)
        late = (left := deadline - monotonic()) <= 0  # still read once: this thread may have been held up
        for pipe, _ in poll.poll(0 if late else 1000 * min(left, 3600)):
            if pipe in alarms:
                return False
            if data := os.read(pipe, 2**16):
                self.open[pipe](data)
            else:
                del self.open[pipe]
        return not late


def signal_group(process: "Popen[bytes]", number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # nothing is left of it that is ours to end
        os.killpg(process.pid, number)
