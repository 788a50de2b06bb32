"""LAPACK, called directly. On small matrices NumPy's wrappers take as long as the work itself.

SciPy is imported on first use. The Gaussian and the quasi-Newton steps keep to NumPy, so that a smooth
vectorized f never waits for that.
"""

from functools import cache
from typing import Any

import numpy as np

from ...model.kernels.draws import Array


@cache
def routines() -> Any:
    from scipy.linalg import lapack

    return lapack


def solve(matrix: Array, values: Array) -> Array:
    """For a positive definite matrix, by Cholesky's method. If rounding has spoilt that, by elimination."""
    _, solution, failed = routines().dposv(matrix.T, values, lower=True)
    return np.asarray(np.linalg.solve(matrix, values) if failed else solution)


def eigh(matrix: Array) -> tuple[Array, Array]:
    """As `numpy.linalg.eigh`."""
    values, vectors, failed = routines().dsyevd(matrix, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    return values, vectors
