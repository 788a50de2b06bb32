"""lualike as a custom method for `scipy.optimize.minimize`."""

import inspect
import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import checks
from .columns import REAL
from .data import NUM
from .draws import Array
from .optimize import minimize
from .result import Result

OPTIONS = set(minimize.__kwdefaults__ or ()) - {"start", "callback", "vectorized", "keep_history"}
PATIENCE = 100  # with `tol`: evaluations a column that may pass without a gain of that size
ENDINGS = {  # reason: SciPy's status, and its message
    "budget": (0, "The budget was spent."),
    "target": (0, "The target was reached."),
    "seconds": (0, "The time was up."),
    "converged": (0, "The best value stopped improving."),
    "exhausted": (0, "Every point was evaluated."),
    "maxiter": (0, "The iterations were spent."),
    "diverged": (2, "The function has no minimum."),
    "failed": (3, "Every evaluation failed."),
    "callback": (99, "`callback` raised `StopIteration`."),
}


def scipy_method(
    fun: Callable[..., Any],
    x0: Any,
    args: tuple[Any, ...] = (),
    *,
    bounds: Any = None,
    constraints: Any = (),
    callback: Callable[..., Any] | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    **options: Any,
) -> Any:
    """Use as `scipy.optimize.minimize(f, x0, method=lualike.scipy_method, options={"budget": 500})`.

    The options are those of `lualike.minimize`, with `maxfev` as another name for `budget`.
    An iteration, for `maxiter` and `nit`, is one batch.
    """
    if constraints:
        raise ValueError(
            "lualike takes bounds but no constraints: return inf from f where a point is not allowed"
        )
    x0 = np.atleast_1d(np.asarray(x0, float))
    lo, hi = limits_of(bounds, len(x0))
    x0 = np.clip(x0, lo, hi)  # as SciPy's own methods do; basinhopping's steps ignore the bounds
    space, fold = space_of(x0, lo, hi)
    watcher = Watcher(callback, fold, tol, maxiter, len(x0))
    f = fun if fold is same and not args else partial(folded, fun, fold, args)
    result = minimize(f, space, start=x0, callback=watcher, keep_history=False, **known(options))
    reason = watcher.reason if result.reason == "callback" else str(result.reason)
    status, message = ENDINGS[reason]
    return scipy_result(
        x=x0 if result.x is None else fold(result.x),
        fun=result.fun,
        success=status == 0,
        status=status,
        message=message,
        nfev=result.nfev,
        nit=watcher.nit,
        nfail=result.nfail,
        reason=reason,
        seed=result.seed,
    )


def scipy_result(**fields: Any) -> Any:
    from scipy.optimize import OptimizeResult

    return OptimizeResult(**fields)


def known(options: dict[str, Any]) -> dict[str, Any]:
    """SciPy's protocol says to accept any keyword. Its own methods warn of the unknown ones."""
    from scipy.optimize import OptimizeWarning

    if "maxfev" in options:
        options.setdefault("budget", options.pop("maxfev"))
    ignored = OPTIONS | {"jac", "hess", "hessp", "disp"}
    if unknown := [name for name, value in options.items() if name not in ignored and value is not None]:
        message = f"Unknown solver options: {', '.join(unknown)}. lualike takes {', '.join(sorted(OPTIONS))}"
        warnings.warn(message, OptimizeWarning, stacklevel=4)
    return {name: value for name, value in options.items() if name in OPTIONS}


def limits_of(bounds: Any, d: int) -> tuple[Array, Array]:
    if bounds is None:
        return np.full(d, -math.inf), np.full(d, math.inf)
    if hasattr(bounds, "lb"):
        lo, hi = bounds.lb, bounds.ub
    else:
        pairs = list(bounds)
        lo = [-math.inf if low is None else low for low, _ in pairs]
        hi = [math.inf if high is None else high for _, high in pairs]
    lo, hi = np.asarray(lo, float), np.asarray(hi, float)
    if lo.size not in (1, d) or not ((lo <= hi) & (lo < math.inf) & (hi > -math.inf)).all():
        raise ValueError(
            f"bounds must give a lower and a higher limit for each of {d} variables, got {bounds}"
        )
    return np.broadcast_to(lo.ravel(), d), np.broadcast_to(hi.ravel(), d)


def same(x: Array) -> Array:
    return x


def mirrored(lo: Array, hi: Array, x: Array) -> Array:
    return x + 2 * (np.clip(x, lo, hi) - x)


def folded(fun: Callable[..., Any], fold: Callable[[Array], Array], args: tuple[Any, ...], x: Array) -> Any:
    return fun(fold(x), *args)


def space_of(x0: Array, lo: Array, hi: Array) -> tuple[list[Any], Callable[[Array], Array]]:
    """The columns, and a function that mirrors a point at the limit of each half-bounded one."""
    space = [
        REAL(a, b) if math.isfinite(b - a) else NUM(x, max(1, abs(x) / 2))
        for x, a, b in zip(x0.tolist(), lo.tolist(), hi.tolist(), strict=True)
    ]
    if (np.isfinite(lo) == np.isfinite(hi)).all():
        return space, same
    return space, partial(mirrored, lo, hi)


class Watcher:
    """Calls the user's callback in either of SciPy's conventions, and applies `tol` and `maxiter`."""

    def __init__(
        self, callback: Any, fold: Callable[[Array], Array], tol: float | None, maxiter: int | None, d: int
    ) -> None:
        self.callback, self.fold = callback, fold
        self.modern = callback is not None and parameters(callback) == {"intermediate_result"}
        self.tol = None if tol is None else checks.number("tol", tol, "at least 0", lambda v: v >= 0)
        self.maxiter = math.inf if maxiter is None else checks.count("maxiter", maxiter)
        self.patience = PATIENCE * d
        self.nit = self.gained_at = 0
        self.to_beat, self.reason = math.inf, ""

    def __call__(self, result: Result) -> bool:
        self.nit += 1
        if result.success and self.interrupts(result):
            self.reason = "callback"
        elif result.success and self.stalled(result):
            self.reason = "converged"
        elif self.nit >= self.maxiter:
            self.reason = "maxiter"
        return bool(self.reason)

    def interrupts(self, result: Result) -> bool:
        try:
            if self.modern:
                self.callback(intermediate_result=scipy_result(x=self.fold(result.x), fun=result.fun))
            elif self.callback is not None:
                self.callback(self.fold(result.x))
        except StopIteration:
            return True
        return False

    def stalled(self, result: Result) -> bool:
        if self.tol is None:
            return False
        if result.fun < self.to_beat:
            self.to_beat, self.gained_at = result.fun - self.tol, result.nfev
        return result.nfev - self.gained_at >= self.patience


def parameters(callback: Callable[..., Any]) -> set[str]:
    try:
        return set(inspect.signature(callback).parameters)
    except ValueError:  # some built-in functions have no signature
        return set()
