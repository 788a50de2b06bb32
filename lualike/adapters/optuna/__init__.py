"""The default method as an Optuna sampler: `optuna.create_study(sampler=Sampler())`.

sampler.py    Optuna's interface
follower.py   keeps one `Auto` up with a study, whoever runs its trials
survey.py     the space, as far as the trials have shown it; branches.py finds its conditions
scoring.py    a finished trial as the method's scores
"""

try:
    from .sampler import Sampler
except ModuleNotFoundError as error:
    if error.name != "optuna":
        raise
    raise ImportError("the sampler needs Optuna 5 or later: run pip install optuna") from error

__all__ = ["Sampler"]
