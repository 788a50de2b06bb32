"""Settings that make the suite repeatable and quick."""

import compileall
import gc

from hypothesis import HealthCheck, settings

import lualike

# Hypothesis draws the same examples on every run, keeps no examples, and never fails for being slow.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def pytest_collection_finish():
    """Many tests start a process. Where Python saves no bytecode, each would compile the package again."""
    compileall.compile_dir(lualike.__path__[0], quiet=2)
    gc.freeze()  # the collector need not walk the imported libraries again and again
    gc.set_threshold(20_000)
