"""The `lualike` command. docs/cli.md is its manual.

`options` and `columns` read the command line, and `tune` hands a `Program` to `minimize`. The program
fills in a `template`, runs it as a `child` process, and reads a cost from its `output`.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence

from .options import parse
from .summary import say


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
        return 128 + signal.SIGPIPE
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
