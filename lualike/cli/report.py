"""`lualike report`: a journal as a summary, a table or a picture."""

import os
from argparse import Namespace
from typing import Any

from ..run.evaluations import unused
from ..run.journal.reading import read_back
from ..run.result import Result, listed
from . import sheets
from .columns import Columns, by_name, values_of
from .files import check_picture, check_table
from .summary import as_json, as_text, is_chosen


def report(options: Namespace) -> int:
    from .. import plot

    storage = read_back(options.journal)
    result = Result(storage)
    columns = by_name(result.space.cols)
    if options.csv:
        check_table(options.csv)
    if options.plot:
        check_picture(options.plot)
    if options.csv and options.plot and os.path.realpath(options.csv) == os.path.realpath(options.plot):
        raise ValueError(f"--csv and --plot both name {options.csv}: give each its own file")
    if options.csv:
        table = spreadsheet_table(result, columns)
        sheets.write(options.csv, [list(table), *zip(*table.values(), strict=True)], options.decimal)
    if options.plot:
        plot.report(result, options.plot)
    goals = list(result.goals) if len(result.goals) > 1 else [None]
    findings = {goal: plot.what_matters(result, goal) for goal in goals}
    waiting = list(storage.driver.pending.rows())
    if options.json:
        shares: Any = {goal: by_column(found.shares, columns) for goal, found in findings.items()}
        print(as_json(result, columns, waiting=waiting, matters=shares.get(None, shares)))
    else:
        lines = [f"for {goal}: " * bool(goal) + str(found) for goal, found in findings.items()]
        more = {"waiting": listed(waiting), "what matters": f"\n{'':13}".join(lines)}
        print(as_text(result, columns, more))
    return 0


def by_column(shares: dict[Any, float], columns: Columns) -> dict[str, float]:
    return {str(key) if str(key) in columns else f"x{key}": share for key, share in shares.items()}


def spreadsheet_table(result: Result, columns: Columns) -> dict[str, list[Any]]:
    """`Result.table()`, with whole numbers as such, and the front marked."""
    table = {str(name): cells for name, cells in result.table().items()}
    points = [values_of(item.x, columns) for item in result.history]
    table |= {
        name: [str(x[name]) if x.get(name, 0) is None else x.get(name) for x in points] for name in columns
    }
    if len(result.goals) > 1:
        marks = {item.trial: "chosen" if is_chosen(result, item) else "yes" for item in result.front}
        table[unused("front", table)] = [marks.get(item.trial) for item in result.history]
    return table
