"""Derivative-free optimisation: sample a model, score the points, refit, repeat.

To learn how, read data.py, then hillc.py, then methods/cem.py. To get an answer, call `minimize`.
"""

from .box import BOX, stretch
from .columns import INT, REAL
from .data import DATA, NUM, SYM, TRI, add, clone, sample
from .journal import read_journal
from .methods import CEM, RAS, Restart
from .optimize import maximize, minimize
from .rand import randomseed
from .result import Result
from .safeguards import floor_sd, smooth
from .scipy_adapter import scipy_method
from .search import Search
from .tsallis import q_exp, q_weights
from .verbs import adds, fit, samples
from .weights import top, zscore

__version__ = "0.1.0"
__all__ = [
    "BOX", "CEM", "DATA", "INT", "NUM", "RAS", "REAL", "SYM", "TRI", "Restart", "Result", "Search",
    "add", "adds", "clone", "fit", "floor_sd", "maximize", "minimize", "q_exp", "q_weights", "randomseed",
    "read_journal", "sample", "samples", "scipy_method", "smooth", "stretch", "top", "zscore",
]  # fmt: skip
