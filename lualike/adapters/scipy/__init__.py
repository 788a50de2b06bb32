"""lualike as a custom method for `scipy.optimize.minimize`.

method.py        SciPy's protocol, and its options
variables.py     `x0` and `bounds` as columns
problem.py       `fun`, `args` and `constraints` as one objective
stages.py        the search itself
ending.py        iterations, the callback and the status
settling.py      whether a run had reached a minimum
mapped.py        a map-like `workers` as an executor
old_journals.py  refuses a journal of release 0.1 whose best point is not the one that f saw
"""

from .method import scipy_method

__all__ = ["scipy_method"]
