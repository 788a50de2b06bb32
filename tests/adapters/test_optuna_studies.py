"""The sampler in studies as people run them."""

import math
import pickle
import subprocess
import sys
import time

import numpy as np
import optuna
import pytest
from optuna.distributions import FloatDistribution
from optuna.trial import TrialState

from lualike.adapters.optuna import Sampler
from lualike.adapters.optuna.follower import PROPOSAL, Follower
from lualike.adapters.optuna.scoring import Scoring
from lualike.adapters.optuna.survey import Survey

optuna.logging.set_verbosity(optuna.logging.ERROR)
each_seed = pytest.mark.parametrize("seed", range(3))


def studied(objective, n, seed=0, **options):
    study = optuna.create_study(sampler=Sampler(seed=seed), **options)
    study.optimize(objective, n, catch=ArithmeticError)
    return study


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 1.3) ** 2 + 3 * (trial.suggest_float("y", -5, 5) + 2.1) ** 2


def grid(trial):
    return (trial.suggest_int("a", 0, 5) - 1) ** 2 + trial.suggest_categorical("b", [2, 0, 1, 3])


def models(trial):
    """The best family is the worst one at most of its settings."""
    trial.suggest_categorical("scaled", [False, True])
    family = trial.suggest_categorical("family", ["svm", "net", "tree", "mean"])
    if family == "svm":
        kernel = trial.suggest_categorical("kernel", ["rbf", "poly"])
        degree = trial.suggest_int("degree", 2, 5) if kernel == "poly" else 0
        return (math.log10(trial.suggest_float("C", 1e-3, 1e3, log=True)) - 1) ** 2 / 4 + degree / 10
    if family == "net":
        layers = trial.suggest_int("layers", 1, 3)
        return 1 + sum(trial.suggest_int(f"units {k}", 16, 64, step=16) for k in range(layers)) / 1000
    return 0.7 + trial.suggest_int("depth", 1, 9) / 100 if family == "tree" else 0.9


def points(study):
    return [tuple(trial.params.items()) for trial in study.trials]


@each_seed
@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_closes_in_on_the_best_point_in_either_direction(direction, sign, seed):
    assert abs(studied(lambda trial: sign * bowl(trial), 50, seed, direction=direction).best_value) < 1e-6


def test_steps_logs_and_odd_choices_come_out_as_optuna_gives_them():
    def objective(trial):
        share, size = (
            trial.suggest_float("share", 0.55, 0.95, step=0.01),
            trial.suggest_int("n", 16, 128, step=16),
        )
        rate, odd = (
            trial.suggest_float("rate", 1e-8, 1, log=True),
            trial.suggest_categorical("odd", [None, math.nan, "a"]),
        )
        assert share == round(share, 2) and type(size) is int and size % 16 == 0
        return 10 * abs(share - 0.62) + abs(size - 48) / 50 + (math.log10(rate) + 6) ** 2 + (odd is not None)

    best = studied(objective, 70).best_params
    assert best == {"share": 0.62, "n": 48, "rate": pytest.approx(1e-6, rel=0.5), "odd": None}


def test_a_small_space_is_covered_before_any_point_is_repeated():
    study = studied(grid, 26)
    assert len(set(points(study)[:24])) == 24 and len(study.trials) == 26


def test_branches_are_found_with_their_parents_however_they_nest():
    study, survey = optuna.create_study(sampler=optuna.samplers.RandomSampler(0)), Survey()
    study.optimize(models, 60)
    for trial in study.trials:
        survey.see(trial)
    space = survey.infer()
    found = {
        name: col.conditions for name, col in space.columns.declared().cols.items() if hasattr(col, "col")
    }
    assert found == {  # a category's values are its positions
        **{name: {"family": [0]} for name in ("kernel", "C")},
        **{name: {"family": [1]} for name in ("layers", "units 0")},
        "degree": {"kernel": [1]},
        "units 1": {"layers": [2, 3]},
        "units 2": {"layers": [3]},
        "depth": {"family": [2]},
    }


@each_seed
def test_each_branch_gets_a_fair_trial_and_no_model_is_paid_for_twice(seed):
    study = studied(models, 50, seed)
    assert {trial.params["family"] for trial in study.trials[:12]} == {"svm", "net", "tree", "mean"}
    assert len(set(points(study))) == 50 and study.best_value < 0.01


def test_a_branch_on_a_float_or_a_parameter_that_is_added_later_still_gets_searched():
    def grown(trial):
        cost = bowl(trial)
        return cost + ((trial.suggest_float("z", 0, 10) - 7) ** 2 if trial.params["x"] > 0 else 99)

    study = studied(lambda trial: bowl(trial) + 99, 10)
    study.optimize(grown, 90)
    assert study.best_value < 0.01


@pytest.mark.parametrize(("low", "high", "best"), [(-5, 20, 12), (-5, -3, -3), (20, 30, 20)])
def test_an_edited_range_is_followed_at_once(low, high, best):
    def objective(trial, low, high):
        return (trial.suggest_float("x", low, high) - 12) ** 2 + (trial.suggest_float("y", 0, 4) - 1) ** 2

    study = studied(lambda trial: objective(trial, -5, 5), 15)
    study.optimize(lambda trial: objective(trial, low, high), 35)
    assert all(low <= trial.system_attrs[PROPOSAL]["x"] <= high for trial in study.trials[16:])
    found = min(study.trials[15:], key=lambda trial: trial.value).params
    assert found == pytest.approx({"x": best, "y": 1}, abs=0.01)


def test_a_range_may_follow_from_another_parameter():
    def objective(trial):
        low = trial.suggest_float("low", 0, 10)
        return (low - 6) ** 2 + (trial.suggest_float("high", low, 10) - 7) ** 2

    assert studied(objective, 50).best_value < 1e-3


def test_a_study_that_another_sampler_began_is_learnt_from():
    def carried_on(n, seed):
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed))
        study.optimize(bowl, n)
        study.sampler = Sampler(seed=seed)
        study.optimize(bowl, 4)
        return min(trial.value for trial in study.trials[n:])

    assert all(carried_on(40, seed) < 0.1 for seed in range(3))


def test_enqueued_trials_run_as_given_and_are_learnt_from():
    study = optuna.create_study(sampler=Sampler(seed=0))
    for params in {"a": 1, "b": 0}, {"a": 4}, {"a": 9, "b": 2}:
        study.enqueue_trial(params)
    with pytest.warns(UserWarning, match="out of range"):
        study.optimize(grid, 25)
    assert [trial.params["a"] for trial in study.trials[:3]] == [1, 4, 9] and len(set(points(study))) == 25


@each_seed
@pytest.mark.parametrize("error", [ZeroDivisionError, optuna.TrialPruned])
def test_it_keeps_away_from_where_trials_fail_or_are_pruned_unmeasured(error, seed):
    def objective(trial):
        if trial.suggest_float("x", -5, 5) < 0.5:
            raise error
        return bowl(trial)

    study = studied(objective, 50, seed)
    assert study.best_value < 1e-3
    assert sum(trial.state != TrialState.COMPLETE for trial in study.trials) < 20  # by chance, 27


@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_a_pruned_trial_is_placed_by_how_far_behind_it_was(direction, sign):
    scoring = Scoring(optuna.create_study(direction=direction).directions)
    curves = [[10, 1], [12, 3], [11, 2], [11.5], [5], [math.nan]]
    for number, curve in enumerate(curves):
        ended = {"value": sign * curve[-1]} if len(curve) == 2 else {"state": TrialState.PRUNED}
        trial = optuna.create_trial(intermediate_values=dict(enumerate(sign * np.array(curve))), **ended)
        trial.number = number
        scoring.see(trial)
    assert [scoring.costs[k] for k in (3, 4)] == [[2.5], [2]] and math.isnan(scoring.costs[5][0])


@pytest.mark.parametrize("pruner", [optuna.pruners.MedianPruner(), optuna.pruners.HyperbandPruner(1, 9)])
def test_it_learns_beside_a_pruner(pruner):
    def trained(trial):
        cost = bowl(trial)
        for step in range(9):
            trial.report(cost + 100 / (1 + step), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return cost + 100 / 9

    study = studied(trained, 60, pruner=pruner, study_name="brackets follow the name")
    assert study.best_value < 100 / 9 + 0.01 and study.get_trials(states=[TrialState.PRUNED])


@each_seed
def test_it_finds_the_best_point_that_meets_the_constraints(seed):
    def objective(trial):
        cost = bowl(trial)
        trial.set_constraint("x is at most 0.3", trial.params["x"] - 0.3)
        if trial.number > 0:  # a constraint may turn up late
            trial.set_constraint("y is at least -1.1", -1.1 - trial.params["y"])
        return cost

    later = studied(objective, 60, seed).trials[1:]
    assert min(trial.value for trial in later if max(trial.constraints.values()) <= 0) < 4.05


def test_it_spreads_over_the_front_of_several_objectives():
    def objective(trial):
        x, waste = trial.suggest_float("x", 0, 1), sum((trial.suggest_float(k, -1, 2) - 1) ** 2 for k in "ab")
        return x + waste, math.sqrt(x) - waste

    front = studied(objective, 70, directions=["minimize", "maximize"]).best_trials
    near = [trial.params["x"] for trial in front if trial.values[0] - trial.params["x"] < 0.02]
    assert len(near) > 10 and np.ptp(near) > 0.7  # by chance, one trial in 140 is so near


def test_more_than_four_objectives_are_refused():
    with pytest.raises(ValueError, match="at most 4 objectives"):
        studied(lambda trial: [bowl(trial)] * 5, 1, directions=["minimize"] * 5)


def test_a_seed_fixes_the_trials():
    same, again, other = (points(studied(models, 12, seed)) for seed in (7, 7, -7))
    assert same == again != other and Sampler().seed != Sampler().seed
    with pytest.raises(TypeError, match="seed"):
        Sampler(seed=0.5)


def test_a_pickled_study_carries_on_and_repeats_nothing():
    study = pickle.loads(pickle.dumps(studied(grid, 12)))
    study.optimize(grid, 12)
    assert len(set(points(study))) == 24


def test_a_study_carries_on_after_ctrl_c_inside_the_sampler(monkeypatch):
    def interrupted(self, *details):
        raise KeyboardInterrupt

    study = studied(grid, 12)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scoring, "see", interrupted)
        study.optimize(grid, 1)
    study.optimize(grid, 12)
    assert len(set(points(study)) - {()}) == 24


def test_one_sampler_keeps_studies_apart_even_under_one_name():
    sampler = Sampler(seed=0)
    for _ in range(2):
        study = optuna.create_study(sampler=sampler, study_name="same")
        study.optimize(grid, 24)
        assert len(set(points(study))) == 24


def test_threads_share_the_work_and_repeat_no_point():
    def slow(trial):
        x = trial.suggest_float("x", -5, 5)
        time.sleep(0.002 * (1 + x % 1))
        return bowl(trial)

    study = optuna.create_study(sampler=Sampler(seed=0))
    study.optimize(slow, 100, n_jobs=4)
    assert len(set(points(study))) == 100 and study.best_value < 1e-3


def test_samplers_with_one_seed_see_each_others_running_trials_before_they_have_parameters(tmp_path):
    def small(trial):
        return trial.suggest_int("a", 0, 3) + trial.suggest_int("b", 0, 1)

    storage = f"sqlite:///{tmp_path}/study.db"
    studied(small, 2, storage=storage, study_name="shared")
    studies = [optuna.load_study(study_name="shared", storage=storage, sampler=Sampler(seed=0)) for _ in "ab"]
    trials = [studies[k % 2].ask() for k in range(6)]
    for trial in trials:
        trial.suggest_int("a", 0, 3)
    for trial in trials:
        small(trial)
    assert len(set(points(studies[0]))) == 8


def test_a_point_that_another_process_took_a_moment_ago_is_given_up(monkeypatch):
    first = studied(grid, 22)
    second = optuna.load_study(study_name=first.study_name, storage=first._storage, sampler=Sampler(seed=0))
    rival, expect = second.ask(), Follower.expect
    left = [{"a": a, "b": b} for a in range(6) for b in range(4) if (("a", a), ("b", b)) not in points(first)]
    for taken in left:  # whichever of the two it likes best

        def late(self, method, trial, taken=taken):
            expect(self, method, trial)
            second._storage.set_trial_system_attr(rival._trial_id, PROPOSAL, taken)

        second._storage.set_trial_system_attr(rival._trial_id, PROPOSAL, {})
        monkeypatch.setattr(Follower, "expect", late)
        sampler, trial = (
            Sampler(seed=0),
            first._storage.get_trial(first._storage.create_new_trial(first._study_id)),
        )
        point = sampler.sample_relative(first, trial, sampler.infer_relative_search_space(first, trial))
        assert point in left and point != taken
        first._storage.set_trial_system_attr(trial._trial_id, PROPOSAL, {})


def test_a_finished_trial_is_read_a_bounded_number_of_times_even_if_the_space_never_settles(monkeypatch):
    read, infer = [], Survey.infer
    monkeypatch.setattr(Survey, "infer", lambda self: read.append(len(self.trials)) or infer(self))
    study = optuna.create_study(sampler=Sampler(seed=0))
    for n in range(600):
        wide = FloatDistribution(0, 1 + n)
        study.add_trial(optuna.create_trial(params={"x": n / 2}, distributions={"x": wide}, value=n))
        if n % 10 == 0:
            study.tell(trial := study.ask(), trial.suggest_float("x", 0, 1 + n))
    assert len(read) > 20 and sum(read) < 25 * len(study.trials)


def test_lualike_imports_without_optuna():
    code = "import sys, lualike; assert not {'optuna', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
