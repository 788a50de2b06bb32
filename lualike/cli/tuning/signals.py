"""Ctrl-C and its kin, turned into a pipe that every thread can wait on.

Once programs run, no exception is thrown into running code. So a child is never lost between its start
and its cleanup, and an evaluation that has finished always reaches the journal.
"""

import os
import select
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")


class Interrupted(Exception):
    """A signal ended the run. It says nothing about the points in flight."""


class Alarm:
    """Its pipe becomes readable at the first signal, and stays so."""

    def __init__(self, pipe: int) -> None:
        self.pipe = pipe
        self.signals = [signal.Signals[name] for name in ENDING]
        self.number = 0
        self.heeded = False  # whether any thread has looked at the pipe

    def ring(self, number: int, frame: object) -> None:
        if not self.number:
            self.number = number
            if not self.heeded:  # a long journal is still replaying, and there is nothing to lose
                raise Interrupted

    def check(self, wait: float = 0) -> None:
        self.heeded = True
        if select.select([self.pipe], [], [], wait)[0]:
            raise Interrupted


@contextmanager
def listening() -> Iterator[Alarm]:
    with ExitStack() as undo:
        reader, writer = os.pipe()
        undo.callback(os.close, reader)
        undo.callback(os.close, writer)
        os.set_blocking(writer, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer))
        # A parent that ignores SIGCHLD passes that on, and then every exit status would read as 0.
        undo.callback(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_DFL))
        alarm = Alarm(reader)
        for number in alarm.signals:
            if signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves SIGHUP
                undo.callback(signal.signal, number, signal.signal(number, alarm.ring))
        yield alarm
