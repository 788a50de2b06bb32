"""A search in stages: the probes of any small variables, and then one budget or several."""

import math
from time import monotonic
from typing import Any

from ...model import checks
from ...run.limits import default_budget
from ...run.optimize import RUN_OPTIONS
from ...run.result import Result
from ...run.search import Search
from .ending import Watcher
from .problem import Problem
from .settling import MODELLED, last_gain
from .variables import Variables


class Stages:
    def __init__(
        self, problem: Problem, variables: Variables, watcher: Watcher, options: dict[str, Any]
    ) -> None:
        self.f, self.variables, self.watcher = problem.f, variables, watcher
        self.limits = {name: value for name, value in options.items() if name in RUN_OPTIONS}
        self.settings = {name: value for name, value in options.items() if name not in RUN_OPTIONS}
        self.settings |= problem.options(options.get("allowed"))
        self.usual = default_budget(int((variables.lo < variables.hi).sum()))
        budget = self.limits.pop("budget", math.inf if "seconds" in options else self.usual)
        self.budget: float = budget if budget == math.inf else checks.count("budget", budget)
        allowed = self.settings["allowed"]
        self.starts = [variables.start, *(x for x in variables.probes() if not allowed or allowed(x.copy()))]
        self.settings["keep_history"] = len(self.starts) > 1 or len(variables.start) <= MODELLED
        self.search = Search(variables.columns(), start=self.starts, **self.settings)
        if "journal" in options and not options.get("trust_journal"):
            from .old_journals import check_best_point

            check_best_point(options["journal"], self.search.result, self.f)
        watcher.counted = self.search.result.nfev

    def finish(self) -> Result:
        """The result's reason may also be "maxiter"."""
        result = self.probed() or self.rest()
        if self.watcher.reason and result.reason in ("callback", "budget"):
            result.reason = self.watcher.reason
        if result.nfev > self.watcher.counted and not self.watcher.reason:
            self.watcher.iterate(result)
        return result

    def stage(self, budget: float) -> Result:
        whole = None if budget == math.inf else int(budget)
        return self.search.run(self.f, budget=whole, callback=self.watcher, **self.limits)

    def probed(self) -> Result | None:
        """Settle the spreads of the small variables. Gives a result only if the run ends here."""
        if len(self.starts) == 1:
            return None
        began = monotonic()
        result = self.stage(min(len(self.starts), self.budget))
        if self.variables.widen(result.history):
            settings: dict[str, Any] = {
                "seed": result.seed,
                "lockstep": "seed" in self.settings,
            } | self.settings
            self.search = Search(self.variables.columns(), start=self.starts[0], **settings)
            if "journal" not in settings:
                self.search.tell(result.history)
        if "seconds" in self.limits:
            self.limits["seconds"] = max(self.limits["seconds"] - (monotonic() - began), 1e-9)
        return result if self.watcher.reason else None

    def rest(self) -> Result:
        """With no limit on evaluations or time, it goes on until a usual budget passes without a gain."""
        if self.budget < math.inf or "seconds" in self.limits:
            return self.stage(self.budget)
        result = self.stage(end := self.usual)
        while result.nfev >= end and result.reason in ("budget", "infeasible") and not self.watcher.reason:
            if (end := last_gain(result, self.limits.get("tol")) + self.usual) <= result.nfev:
                result.reason = "converged" if result.success else result.reason
                break
            result = self.stage(end)
        return result
