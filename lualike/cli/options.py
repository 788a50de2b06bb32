"""The command's options and help."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace, RawTextHelpFormatter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from .. import __version__
from ..methods import NAMED
from ..model import checks
from . import goals
from .columns import KINDS, column, condition
from .laboratory.ask_tell import ask, tell
from .report import report
from .tuning.tune import tune

PATIENCE = 8  # a program that fails on half of its space starts this badly once in 256 runs
JSON = "print the result as one JSON object"
EXAMPLES = """\
examples:
  the zstd settings that make a file smallest
    lualike minimize --int level=1:19 --int window=10:27 --budget 30 \\
        -- bash -o pipefail -c 'zstd -c -{level} --zstd=wlog={window} data.bin | wc -c'
  the fastest xz settings
    lualike minimize --int level=0:9 --sym finder=hc4,bt4 --time --budget 10 \\
        -- xz -c --lzma2=preset={level},mf={finder} data.bin
  two at a time, with a journal: run it again to resume
    lualike maximize --log lr=1e-5:0.1 --match 'accuracy (\\S+)' --budget 60 \\
        --workers 2 --timeout 600 --journal tune.jsonl -- ./train --lr {lr}
  look at that run, even while it goes on
    lualike report tune.jsonl --csv tune.csv --plot tune.png
  what size costs in time
    lualike minimize --int level=1:19 --time --goal bytes --goal time --budget 30 \\
        -- bash -o pipefail -c 'zstd -c -{level} data.bin | wc -c'
  experiments that you run yourself, through a spreadsheet
    lualike ask lab.jsonl --real heat=20:80:5 --goal yield:max --count 4 --csv day1.csv
    lualike tell lab.jsonl day1.csv
"""
TUNING = """\
Run PROGRAM many times, without a shell, with each {NAME} replaced by a value of
that column, and {trial} by the evaluation's number. The last non-empty line of its
stdout is the cost: one number, or a JSON object of measurements (see --goal).
"""
ASKING = """\
Write a CSV sheet of new trials. Run them, fill in their results, and give the sheet
to `lualike tell`. The first call gives the columns; later ones need only the journal.
"""
TELLING = """\
Record the results in some sheets. A row with no result stays waiting, the result
`failed` marks a failure, and a row with no trial is a measurement of your own.
"""


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=RawTextHelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parse(argv: Sequence[str]) -> Namespace:
    """Everything after the first -- is the program's, however much it looks like an option."""
    split = argv.index("--") if "--" in argv else len(argv)
    parser, program = build(), list(argv[split + 1 :])
    options, extra = parser.parse_known_args(joined(argv[:split]))
    tuning = options.action is tune
    if extra := extra if tuning else extra + program:
        parser.error(f"cannot use {extra[0]!r}" + ": the program and its arguments go after --" * tuning)
    if tuning and not program:
        parser.error("give the program after --, as in: --real x=0:1 -- ./program {x}")
    if tuning and not options.columns:
        parser.error(f"give at least one column, with {', '.join(KINDS)}")
    options.program = program
    return options


def joined(words: Sequence[str]) -> list[str]:
    """Tie values such as -1e-3 to their options, because argparse would take them for options too."""
    tied: list[str] = []
    for word in words:
        if tied and tied[-1] in ("--target", "--match"):
            tied[-1] += f"={word}"
        else:
            tied.append(word)
    return tied


def build() -> Parser:
    parser = Parser(prog="lualike", description="Tune the arguments of any program.", epilog=EXAMPLES)
    parser.add_argument("--version", action="version", version=f"lualike {__version__}")
    commands = parser.add_subparsers(required=True)
    for name, direction, extreme in ("minimize", "min", "lowest"), ("maximize", "max", "highest"):
        sub = commands.add_parser(
            name,
            help=f"find the arguments for which a program's cost is {extreme}",
            usage="%(prog)s COLUMNS [OPTIONS] -- PROGRAM [ARGUMENTS]",
            description=TUNING,
            epilog=EXAMPLES,
        )
        sub.set_defaults(action=tune, direction=direction)
        add_columns(sub)
        add_goals(sub)
        add_program_options(sub)
        add_run_options(sub)
        add_search_options(sub)
    add_laboratory(commands.add_parser)
    add_viewers(commands.add_parser)
    return parser


def add_laboratory(add_parser: Callable[..., Parser]) -> None:
    asking = add_parser("ask", help="write a sheet of trials to run yourself", description=ASKING)
    telling = add_parser("tell", help="record the results in a sheet", description=TELLING)
    for sub, action, rest in (asking, ask, "[COLUMNS]"), (telling, tell, "SHEET [SHEET ...]"):
        sub.usage = f"%(prog)s JOURNAL {rest} [OPTIONS]"
        sub.set_defaults(action=action, direction="min")
        sub.add_argument("journal", metavar="JOURNAL")
        add_columns(sub)
        add_goals(sub)
        add_search_options(sub)
        add_decimal(sub)
    either = asking.add_mutually_exclusive_group().add_argument
    either("--count", "-n", type=COUNT, metavar="N", help="how many new trials (default 1)")
    either("--waiting", action="store_true", help="list the trials that still wait, and no new ones")
    asking.add_argument("--csv", metavar="FILE", help="where to write the sheet (default: stdout)")
    telling.add_argument("sheets", nargs="+", metavar="SHEET", help="a CSV file, or - for stdin")
    telling.add_argument("--json", action="store_true", help=JSON)


def add_decimal(parser: Parser) -> None:
    parser.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark in the CSV")


def add_viewers(add_parser: Callable[..., Parser]) -> None:
    sub = add_parser("report", help="show what a journal holds, even while its run goes on")
    sub.set_defaults(action=report)
    sub.add_argument("journal")
    sub.add_argument("--plot", metavar="FILE", help="draw the progress, and the cost against each column")
    sub.add_argument("--csv", metavar="FILE", help="write every evaluation, for a spreadsheet")
    add_decimal(sub)
    sub.add_argument("--json", action="store_true", help=JSON)

    sub = add_parser("demo", help="run a lesson of the tutorial")
    sub.set_defaults(action=demo)
    sub.add_argument("lesson", choices=("cem", "decoy", "ras"))
    sub.add_argument("--plot", metavar="FILE", help="draw it too, as a .png or a .gif")


def demo(options: Namespace) -> int:
    from .lessons import LESSONS  # here, because no other command needs the pictures

    LESSONS[options.lesson](options.plot)
    return 0


def add_columns(parser: Parser) -> None:
    add = parser.add_argument_group("columns (give as many as you need)").add_argument
    for flag, kind in KINDS.items():
        read = checked(partial(column, kind))
        add(flag, dest="columns", action="append", type=read, metavar=kind.form, help=kind.help)
    add("--when", **each(condition), metavar="NAME:PARENT=A,B", help="NAME is active only for these values")


def add_goals(parser: Parser) -> None:
    add = parser.add_argument_group("measurements (give as many as you need)").add_argument
    add("--goal", **each(goals.goal), metavar="NAME[:max]", help="the cost; several give a front")
    add("--limit", **each(goals.limit), metavar="'NAME<=N'", help="the answer must meet it; also >= and ==")


def add_program_options(parser: Parser) -> None:
    add = parser.add_argument_group("the program").add_argument
    add("--match", type=checked(pattern), metavar="REGEX", help="the cost is the group in its last match")
    add("--time", action="store_true", help="the cost, or the measurement `time`, is its wall time")
    add("--timeout", type=SECONDS, metavar="SECONDS", help="end a slower run, and count it as failed")
    add("--workers", type=WORKERS, default=1, metavar="N", help="run N at a time; -1 is one a core")
    add("--lockstep", action=BooleanOptionalAction, help="wait for whole batches (default: with --seed)")
    add("--patience", type=COUNT, default=PATIENCE, metavar="N",
        help="stop if the first N all fail (default %(default)s)")  # fmt: skip


def add_run_options(parser: Parser) -> None:
    add = parser.add_argument_group("the run").add_argument
    add("--budget", type=COUNT, metavar="N", help="evaluations in all (default 1000 a column)")
    add("--target", type=NUMBER, metavar="COST", help="stop at a cost this good")
    add("--seconds", type=SECONDS, help="start no evaluation after this long")
    add("--tol", type=NUMBER, metavar="GAIN", help="stop when 100 evaluations a column gain no more")
    add("--journal", metavar="FILE", help="record each evaluation; run again to resume")
    add("--trust-journal", action="store_true", help="keep its costs, although the command has changed")
    add("--json", action="store_true", help=JSON)
    add("--progress", action=BooleanOptionalAction, help="a bar on stderr (default: on a terminal)")


def add_search_options(parser: Parser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add("--start", **each(str), metavar="NAME=A,NAME=B", help="a point to try first; may be repeated")
    add("--noisy", action=BooleanOptionalAction, help="whether a point's cost varies (default: find out)")
    add("--method", choices=NAMED, metavar="NAME", help="%(choices)s")
    add("--seed", type=int, metavar="N", help="default: the journal's, or a new one")
    add("--batch", type=COUNT, metavar="N", help="points that can be evaluated at once")


def each(read: Callable[[str], Any]) -> dict[str, Any]:
    """The settings of an option that may be repeated."""
    return {"action": "append", "type": checked(read), "default": []}


def checked(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """Makes argparse show why a value was refused."""

    def convert(text: str) -> Any:
        try:
            return read(text)
        except (TypeError, ValueError, re.error) as error:
            raise ArgumentTypeError(f"{text!r}: {error}") from None

    return convert


def pattern(text: str) -> re.Pattern[str]:
    if (compiled := re.compile(text)).groups != 1:
        raise ValueError(r"it needs exactly one group, around the number, as in 'loss (\S+)'")
    return compiled


COUNT = checked(lambda text: checks.count("it", float(text)))
SECONDS = checked(lambda text: checks.positive("it", float(text)))
NUMBER = checked(lambda text: checks.number("it", float(text)))
WORKERS = checked(lambda text: -1 if text == "-1" else checks.count("it (or -1)", float(text)))
