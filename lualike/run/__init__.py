"""Running a method on an objective: `minimize`, `Search`, and the books that they keep.

Follow one evaluation through these files:

optimize.py  `minimize` builds a `Search` (search.py), whose options are checked into a `Plan` (plan.py)
loop.py      claims trials and hands in their outcomes, until one of limits.py is met
storage.py   gives out the trials; journal/ is a storage that also writes everything down
driver.py    asks the method for rows, numbers them as trials, and keeps them as pending.py
workers/     call f
goal.py      reads what f returned as outcomes.py, with readings.py and constraints.py
record.py    keeps every outcome, and best.py the best; for a noisy f, watchful.py, estimate.py, replicates.py
result.py    shows them, as evaluations.py; progress.py is the bar

In place of the loop, a caller may ask and `tell`: see telling.py, with points.py, matching.py and repeats.py.
"""
