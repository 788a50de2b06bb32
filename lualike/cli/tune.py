"""`lualike minimize` and `lualike maximize`."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

from ..run.journal.journal import Journal
from ..run.limits import default_budget
from ..run.pending import Trials
from ..run.result import Result
from ..run.search import Search
from ..run.storage import Storage
from .costline import shown
from .goals import TIME
from .memory import Memory
from .probation import Probation
from .program import Failed, Program
from .signals import Alarm, Interrupted, listening
from .study import Study, header_of, typed_study
from .summary import as_json, as_text, say
from .template import Template


def tune(options: Namespace) -> int:
    if sys.platform == "win32":
        raise ValueError(
            "running a program needs a POSIX system, such as Linux, macOS or WSL. "
            "On Windows use `lualike ask` and `lualike tell`, or minimize() in Python"
        )
    if options.time:
        imply_from_time(options)
    study = typed_study(options, header_of(options.journal))
    printed, template = to_be_printed(study, options), Template(options.program, study.columns)
    with listening() as alarm:
        try:
            search = study.search(
                options.journal,
                direction=options.direction,
                lockstep=options.lockstep,
                trust_journal=options.trust_journal,
            )
            goals, memory = study.goals or {"": options.direction}, memory_of(search, study, options)
            match, timeout = options.match, options.timeout
            program = Program(template, goals, printed, match, options.time, timeout, alarm, memory)
            return supervise(search, program, options)
        except Interrupted:
            say(how_to_resume(options.journal))
            return 128 + alarm.number


def imply_from_time(options: Namespace) -> None:
    """The time is the goal unless another is named, and it is noisy."""
    options.goal = options.goal or [(TIME, None)] * bool(options.limit)
    if options.noisy is None:
        if len(options.goal) < 2 and options.method in (None, "auto"):
            options.noisy = True
        else:
            say("Each time is a single measurement. Only the method auto, with one goal, averages several.")


def to_be_printed(study: Study, options: Namespace) -> list[str]:
    """What the output must give. A cost that has no name is ""."""
    if options.limit and not study.goals:
        raise ValueError("--limit is for one of several measurements: name the cost with --goal")
    printed = [name for name in study.measured or [""] if not (options.time and name in ("", TIME))]
    if options.match and not printed:
        raise ValueError("--match is not allowed with --time, unless a --goal or --limit names its number")
    if options.match and len(printed) > 1:
        raise ValueError(f"--match reads one number: for {', '.join(printed)}, print a JSON object instead")
    return printed


def memory_of(search: Search, study: Study, options: Namespace) -> Memory:
    journal = search._storage if isinstance(search._storage, Journal) else None
    timed = options.time and TIME in (study.measured or [TIME])
    return Memory(journal, options.program, options.match and options.match.pattern, timed)


def supervise(search: Search, program: Program, options: Namespace) -> int:
    """Run the search, and show what it found, however it ends."""
    before, result = search.result, None
    f = Probation(program, options.patience, before.best)
    if before.nfev:
        edited = f" Changed since then: {', '.join(program.memory.edited)}." * bool(program.memory.edited)
        say(f"Resuming {before.nfev} evaluations from {options.journal}.{edited}")
    try:
        result = run(search, f, options)
        f.judge()
    except Exception as error:
        result, interrupted = getattr(error, "partial_result", result), isinstance(error, Interrupted)
        if isinstance(search._storage, Journal) and f.last and not f.passed:
            with suppress(OSError, ValueError):  # the error that stopped the run matters more
                search._storage.withdraw()
        if result and (interrupted or (result.nfev > before.nfev and (f.passed or options.json))):
            if interrupted or result.reason != "failed":
                result.reason = "interrupted" if interrupted else "error"
            with suppress(OSError):  # the same signal may have ended the terminal, or a `tee`
                show(result, f, options)
        raise
    show(result, f, options)
    return 0 if result.success else 1


def run(search: Search, f: Probation, options: Namespace) -> Result:
    """Threads are enough, because each only waits for a process."""
    limits = {name: getattr(options, name) for name in ("budget", "target", "seconds", "tol", "progress")}
    if options.budget is None and options.seconds is None:
        limits["budget"] = default_budget(search._driver)  # in all, so that a rerun adds nothing
    workers = cores() if options.workers == -1 else options.workers
    heed_while_idle(search._storage, f.program.alarm)
    with ThreadPoolExecutor(workers) if workers > 1 else nullcontext() as threads:
        return search.run(f, workers=threads or 1, catch=Failed, **limits)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def heed_while_idle(storage: Storage, alarm: Alarm) -> None:
    """A run that only waits for another command's trials has no program to notice a signal for it."""
    claim = storage.claim

    def heeding(n: int | None, budget: float, busy: Collection[int] = ()) -> Trials:
        if alarm.number and not busy:
            raise Interrupted
        return claim(n, budget, busy)

    vars(storage)["claim"] = heeding


def how_to_resume(journal: str | None) -> str:
    if journal:
        return f"Run the same command again to resume from {journal}."
    return "Nothing was saved. With --journal FILE, the same command resumes a run."


def show(result: Result, f: Probation, options: Namespace) -> None:
    program, best = f.program, result.best
    if f.last and f.passed:
        say(f"The last failure was {f.last.details()}")
    if options.json:
        print(as_json(result, program.template.columns))
        return
    more: dict[str, Any] = {}
    if best:
        more["read from"] = line_read(program, best.trial)
        more["command"] = shlex.join(program.template.fill(best.x, best.trial))
    print(as_text(result, program.template.columns, more))


def line_read(program: Program, trial: int) -> str | None:
    """The journal keeps only the first line, for a trial that another run evaluated."""
    if trial in program.lines:
        return shown(program.lines[trial])
    first = program.memory.notes.get("line")
    return f"a line like {shown(first['text'])}" if first and first["around"] != "{}" else None
