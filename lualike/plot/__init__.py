"""Pictures of a search, one kind to a file. Each takes an optional `ax` and returns the Figure.

matplotlib is imported by the first picture, so `trace` works without it.
"""

from .boxes import shaker
from .canvas import animate, save
from .gaussians import generations
from .paths import landscape
from .progress import best
from .recording import Step, Trace, trace
from .scatter import columns
from .summary import report

__all__ = [
    "Step", "Trace", "animate", "best", "columns", "generations", "landscape", "report", "save", "shaker",
    "trace",
]  # fmt: skip
