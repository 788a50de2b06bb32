"""An append-only file of JSON lines that survives a kill, a full disk and an editor."""

import codecs
import json
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from time import monotonic
from typing import Any

OPENING = b'{"lualike_journal"'
SYNC_SECONDS = 1  # lines reach the operating system at once, and the disk itself at most this often
HELD: "weakref.WeakSet[FileIO]" = weakref.WeakSet()


def release_in_child() -> None:
    """A forked worker that outlived a killed run would otherwise keep the lock."""
    for file in HELD:
        file.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=release_in_child)


def parse(path: str, data: bytes) -> tuple[list[tuple[int, Any]], int]:
    """Each line's number and content, and how many bytes they fill. A torn last line is left out."""
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    parsed: list[tuple[int, Any]] = []
    for number, line in numbered:
        try:
            parsed.append((number, json.loads(line.decode())))
        except (ValueError, RecursionError):
            text = line.strip(b"\0 \t\r\n")  # a power cut can leave zeros
            torn = text[:1] in b"{" if parsed else bool(text) and text[: len(OPENING)] == OPENING[: len(text)]
            if torn and number == numbered[-1][0]:
                return parsed, len(data) - sum(map(len, lines[number - 1 :]))
            if not parsed or not is_header(parsed[0][1]):
                raise not_a_journal(path) from None
            raise ValueError(
                f"line {number} of the journal {path} is damaged: mend or delete that line"
            ) from None
    return parsed, len(data)


def is_header(line: Any) -> bool:
    return isinstance(line, dict) and isinstance(line.get("lualike_journal"), int)


def not_a_journal(path: str) -> ValueError:
    return ValueError(
        f"{path} is not a lualike journal (UTF-8 JSON Lines), so it was left alone: choose another file"
    )


class JournalFile:
    """Locked only while it is in use, so that a search needs no `close`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self.file: FileIO | None = None
        self.size: int | None = None  # as last seen
        self.good = 0  # bytes before any torn line
        self.unwritten = ""  # kept until the disk takes it
        self.gap = ""  # a newline, if the last line lacks one
        self.synced = -float("inf")

    @contextmanager
    def held(self) -> Iterator[FileIO]:
        import portalocker

        with FileIO(self.path, "a+") as file:
            try:
                portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            except portalocker.AlreadyLocked:
                raise ValueError(
                    f"the journal {self.path} is held by another run: wait, or choose another file"
                ) from None
            if self.size not in (None, file.seek(0, os.SEEK_END)):
                raise ValueError(
                    f"the journal {self.path} was changed by another run: build a new Search to resume it"
                )
            HELD.add(file)
            self.file = file
            try:
                yield file
            finally:
                self.file = None

    def read(self) -> list[tuple[int, Any]]:
        with self.held() as file:
            file.seek(0)
            data = file.readall()
        lines, self.good = parse(self.path, data)
        self.size = len(data)
        self.gap = "\n" if lines and data[self.good - 1] not in b"\r\n" else ""
        return lines

    def append(self, text: str) -> None:
        """Write whole lines, or none."""
        assert self.file is not None
        self.unwritten += text
        if not self.unwritten:
            return
        data = (self.gap + self.unwritten).encode()
        try:
            if self.size != self.good:
                self.file.truncate(self.good)
            written = self.file.write(data)
            while written < len(data):
                written += self.file.write(data[written:])
            if monotonic() - self.synced > SYNC_SECONDS:
                os.fsync(self.file.fileno())
                self.synced = monotonic()
        except OSError as error:
            self.size = self.file.truncate(self.good)
            advice = "earlier lines are intact, and this search writes the rest when it goes on"
            raise OSError(
                error.errno, f"cannot write the journal ({error.strerror}); {advice}", self.path
            ) from None
        self.size = self.good = self.good + len(data)
        self.unwritten = self.gap = ""
