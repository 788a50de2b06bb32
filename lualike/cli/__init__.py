"""The `lualike` command. docs/cli.md is its manual.

options.py    the command line; columns.py and goals.py read its parts
study.py      a search, from those and from the journal
tuning/       `minimize` and `maximize`
laboratory/   `ask` and `tell`
report.py     `report`
lessons.py    `demo`
summary.py    a result as text or JSON; sheets.py reads and writes CSV; files.py guards what is overwritten
"""

import io
import os
import signal
import sys
from collections.abc import Sequence

from .options import parse
from .summary import say

BROKEN_PIPE = 141  # 128 + SIGPIPE, which Windows does not have


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        return int(options.action(options))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader has gone, as `head` does
        return BROKEN_PIPE
    except Exception as error:
        say(f"lualike: {explain(error)}")
        return 1
    finally:
        settle_streams()


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__


def settle_streams() -> None:
    """Drop text that cannot be written, or Python would try again on its way out, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
