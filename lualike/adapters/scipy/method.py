"""SciPy's protocol for a custom method."""

import math
import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...model import checks
from ...run.optimize import minimize
from .ending import Watcher, ending, scipy_result
from .problem import Problem
from .settling import settled
from .stages import Stages
from .variables import Variables

OURS = {"goal", "constraints", "start", "callback", "vectorized", "keep_history"}  # the adapter sets these
OPTIONS = set(minimize.__kwdefaults__ or ()) - OURS
IGNORED = {"jac", "hess", "hessp", "disp"}


def scipy_method(
    fun: Callable[..., Any],
    x0: Any,
    args: tuple[Any, ...] = (),
    *,
    bounds: Any = None,
    constraints: Any = (),
    callback: Callable[..., Any] | None = None,
    maxiter: float | None = None,
    **options: Any,
) -> Any:
    """Use as `scipy.optimize.minimize(f, x0, method=lualike.scipy_method, options={"budget": 500})`.

    The options are those of `lualike.minimize`, with `maxfev` as another name for `budget`.
    An iteration, for `maxiter`, `nit` and `callback`, is at least d + 1 evaluations of d variables.
    """
    options, variables, problem = known(options), Variables(x0, bounds), Problem(fun, args, constraints)
    watcher = Watcher(callback, maxiter, len(variables.start))
    if maxiter is not None and "seconds" not in options:
        options.setdefault("budget", math.inf)
    with ExitStack() as stack:
        if callable(options.get("workers")):
            from .mapped import Mapped

            size = checks.count("batch", options.get("batch", os.cpu_count() or 1))
            stack.callback((mapped := Mapped(options["workers"], size)).shutdown, wait=False)
            options |= {"workers": mapped, "lockstep": True}
        result = Stages(problem, variables, watcher, options).finish()
    x, reason = variables.start if result.x is None else result.x, str(result.reason)
    sides, touched = (
        np.select([x == variables.lo, x == variables.hi], [-1, 1]),
        problem.touched(result.measures),
    )
    status, message = ending(reason, lambda: settled(result, options.get("tol"), sides, touched))
    return scipy_result(
        x=x,
        fun=result.fun,
        success=status == 0,
        status=status,
        message=message,
        nfev=result.nfev,
        nit=watcher.nit,
        maxcv=problem.worst_miss(result.measures),
        stderr=result.stderr,
        nfail=result.nfail,
        reason=reason,
        seed=result.seed,
    )


def known(options: dict[str, Any]) -> dict[str, Any]:
    """SciPy's protocol says to accept any keyword. Its own methods warn of the unknown ones."""
    from scipy.optimize import OptimizeWarning

    given = {name: value for name, value in options.items() if value is not None}
    if "maxfev" in given:
        given.setdefault("budget", given.pop("maxfev"))
    if unknown := [name for name in given if name not in OPTIONS | IGNORED]:
        message = f"Unknown solver options: {', '.join(unknown)}. lualike takes {', '.join(sorted(OPTIONS))}"
        warnings.warn(message, OptimizeWarning, stacklevel=4)
    return {name: value for name, value in given.items() if name in OPTIONS}
