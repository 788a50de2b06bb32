"""`lualike minimize` and `lualike maximize`."""

import shlex
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any

from ...run.optimize import run_in_all
from ...run.result import Result
from ...run.search import Search, journal_of
from ..goals import TIME
from ..study import Study, header_of, typed_study
from ..summary import as_json, as_text, say, shown
from .fail_fast import FailFast
from .program import Failed, Program
from .provenance import Provenance
from .signals import Interrupted, listening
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
            goals, provenance = study.goals or {"": options.direction}, provenance_of(search, study, options)
            match, timeout = options.match, options.timeout
            program = Program(template, goals, printed, match, options.time, timeout, alarm, provenance)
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


def provenance_of(search: Search, study: Study, options: Namespace) -> Provenance:
    timed = options.time and TIME in (study.measured or [TIME])
    return Provenance(journal_of(search), options.program, options.match and options.match.pattern, timed)


def supervise(search: Search, program: Program, options: Namespace) -> int:
    """Run the search, and show what it found, however it ends."""
    before, result = search.result, None
    f = FailFast(program, options.patience, before.best)
    if before.nfev:
        edited = ", ".join(program.provenance.edited)
        changes = f" Changed since then: {edited}." if edited else ""
        say(f"Resuming {before.nfev} evaluations from {options.journal}.{changes}")
    try:
        result = run(search, f, options)
        f.check_has_worked()
    except Exception as error:
        result, interrupted = getattr(error, "partial_result", result), isinstance(error, Interrupted)
        if (journal := journal_of(search)) and f.last_failure and not f.has_worked:
            with suppress(OSError, ValueError):  # the error that stopped the run matters more
                journal.withdraw()
        if result and (interrupted or (result.nfev > before.nfev and (f.has_worked or options.json))):
            if interrupted or result.reason != "failed":
                result.reason = "interrupted" if interrupted else "error"
            with suppress(OSError):  # the same signal may have ended the terminal, or a `tee`
                show(result, f, options)
        raise
    show(result, f, options)
    return 0 if result.success else 1


def run(search: Search, f: FailFast, options: Namespace) -> Result:
    """Threads are enough, because each only waits for a process."""
    limits = {name: getattr(options, name) for name in ("budget", "target", "seconds", "tol", "progress")}
    workers = options.workers
    if workers == -1:
        from loky import cpu_count

        workers = cpu_count()
    if journal := journal_of(search):  # a run that only waits for another has no program to notice a signal
        journal.while_idle = f.program.alarm.check
    with ThreadPoolExecutor(workers) if workers > 1 else nullcontext() as threads:
        return run_in_all(search, f, workers=threads or 1, catch=Failed, **limits)


def how_to_resume(journal: str | None) -> str:
    if journal:
        return f"Run the same command again to resume from {journal}."
    return "Nothing was saved. With --journal FILE, the same command resumes a run."


def show(result: Result, f: FailFast, options: Namespace) -> None:
    program, best = f.program, result.best
    if f.last_failure and f.has_worked:
        say(f"The last failure was {f.last_failure.details()}")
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
    first = program.provenance.notes.get("line")
    return f"a line like {shown(first['text'])}" if first and first["around"] != "{}" else None
