"""An append-only file of events that survives a kill, a full disk, an editor and other writers."""

import json
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Generator, Hashable
from time import monotonic
from typing import IO, Any

from .lines import BLOCK, MARK, Event, Reader, opened

SYNC_SECONDS = 1  # lines reach the operating system at once, and the disk itself at most this often
APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)  # the last is for Windows
TAIL = 256  # the last bytes that were read, by which a file shows that it has only grown
dumps = json.JSONEncoder(allow_nan=False, check_circular=False).encode


class JournalFile:
    """Use it only while holding the journal's `Turn`.

    It keeps a private copy of every line that it has read or written, to put back any that goes missing.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self.reader, self.tail = Reader(self.path), b""
        self.stamp: tuple[int, int, int] | None = None  # the file as last seen: inode, size and time
        self.unwritten: list[str] = []  # lines that the disk has not yet taken
        self.synced = -float("inf")
        self.copy: IO[bytes] = tempfile.SpooledTemporaryFile(4 * BLOCK)  # noqa: SIM115
        weakref.finalize(self, self.copy.close)

    def look(self) -> tuple[int, int, int] | None:
        try:
            return stamp_of(os.stat(self.path))
        except FileNotFoundError:
            return None

    def has_grown(self) -> bool:
        """Whether lines were added, and nothing else was done. This alone needs no turn."""
        if self.look() in (self.stamp, None):
            return False
        with opened(self.path, "rb") as file:
            return self.is_intact(file)

    def is_intact(self, file: IO[bytes]) -> bool:
        file.seek(self.reader.offset - len(self.tail))
        return file.read(len(self.tail)) == self.tail

    def news(self) -> Generator[tuple[int, Event], None, None]:
        """The events that others have written since the last look."""
        known = self.reader.begun
        try:
            with opened(self.path, "a+b") as file:
                stamp = stamp_of(os.fstat(file.fileno()))
                if self.is_intact(file):
                    try:
                        yield from self.reader.events(file)
                    finally:
                        self.remember(file)
                else:
                    yield from self.restore(file)
            self.stamp = stamp
        except (TypeError, ValueError) as error:
            if not known:
                raise
            self.move_out(error)

    def remember(self, file: IO[bytes]) -> None:
        """Bring the copy up to the reader."""
        file.seek(self.copy.seek(0, os.SEEK_END))
        while block := file.read(min(BLOCK, self.reader.offset - file.tell())):
            self.copy.write(block)
            self.tail = (self.tail + block[-TAIL:])[-TAIL:]

    def restore(self, file: IO[bytes]) -> list[tuple[int, Event]]:
        """The file was replaced or rewritten. Queue the lines that it lost, and return those it gained."""
        ours = {identity(event): dumps(event) for _, event in Reader(self.path).events(self.copy)}
        reader = Reader(self.path)
        theirs = {identity(event): (number, event) for number, event in reader.events(file)}
        if theirs and next(iter(theirs)) != next(iter(ours)):
            raise ValueError("it now holds another search")
        self.reader, self.tail = reader, b""
        self.copy.truncate(0)
        self.remember(file)
        self.unwritten[:0] = [line for key, line in ours.items() if key not in theirs]
        return [numbered for key, numbered in theirs.items() if key not in ours]

    def move_out(self, why: Exception) -> None:
        """Leave a file that can no longer be read as this journal, and carry on in a new one."""
        folder, name = os.path.split(self.path)
        handle, self.path = tempfile.mkstemp(".jsonl", f"{name}.rescued-", folder)
        with open(handle, "wb") as file:
            self.copy.seek(0)
            shutil.copyfileobj(self.copy, file)
        self.stamp = self.look()
        message = (
            f"the journal {name} was changed during its search ({why}). Every evaluation is in {self.path}"
        )
        warnings.warn(message, stacklevel=1)

    def flush(self) -> None:
        """Write all the unwritten lines, or none."""
        if not (lines := self.unwritten[:]):
            return
        good = self.reader.offset
        data = ("\n" * (self.tail[-1:] not in b"\r\n") + "\n".join(lines) + "\n").encode()
        status = self.append(data)
        # If an editor saved between the last look and this write, the next look must not be skipped.
        self.stamp = stamp_of(status) if status.st_size == good + len(data) else (0, 0, 0)
        self.reader.offset, self.reader.number = good + len(data), self.reader.number + len(lines)
        self.reader.begun, self.tail = True, (self.tail + data[-TAIL:])[-TAIL:]
        del self.unwritten[: len(lines)]
        self.copy.write(data)

    def append(self, data: bytes) -> os.stat_result:
        """After the last sound line. It uses a bare descriptor, which is three times as quick to open."""
        good, file = self.reader.offset, os.open(self.path, APPENDING, 0o666)
        try:
            if self.stamp and self.stamp[1] != good:  # a torn line
                os.ftruncate(file, good)
            while data:
                data = data[os.write(file, data) :]
            if monotonic() - self.synced > SYNC_SECONDS:
                os.fsync(file)
                self.synced = monotonic()
            return os.fstat(file)
        except OSError as error:
            os.ftruncate(file, good)
            advice = "earlier lines are intact, and this search writes the rest when it goes on"
            message = f"cannot write the journal ({error.strerror}); {advice}"
            raise OSError(error.errno, message, self.path) from None
        finally:
            os.close(file)


def stamp_of(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def identity(event: Event) -> Hashable:
    """What stays the same when a line is saved again, or its cost is corrected."""
    if MARK in event:
        return MARK, event.get("chapter", 0), rough(event.get("seed"))
    if "i" in event:
        return event["i"], rough(event.get("x"))
    return rough(event)


def rough(cell: Any) -> Hashable:
    if isinstance(cell, dict):
        return frozenset((key, rough(value)) for key, value in cell.items())
    if isinstance(cell, list):
        return tuple(map(rough, cell))
    return float(f"{cell:.6g}") if isinstance(cell, float) and not cell.is_integer() else cell
