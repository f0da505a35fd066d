import doctest
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, stats

import imcc

ROOT = Path(__file__).resolve().parents[2]
LOWER = np.array([[0, 0.1, 0], [0, 0, 0.5], [0, 0, 0]])
UPPER = np.array([[1, 0.25, 0], [0, 1, 0.5], [0, 0, 0]])


def test_a_file_gives_named_arrays():
    result = imcc.load(ROOT / "examples/pump.imc").solve("time to failure")
    assert result.states == ["good", "worn", "broken"]
    assert result.error <= 1e-6
    np.testing.assert_allclose([result.lower, result.upper], [[13, 10 / 3, 0], [160, 135, 0]])
    assert result.to_pandas().loc["worn", "upper"] == result["worn"][1]


@pytest.mark.parametrize(
    "convert",
    [np.array, np.ndarray.tolist, np.float32, sparse.csr_array, sparse.coo_matrix, sparse.dok_array],
)
def test_intervals_from_any_kind_of_matrix(convert):
    result = imcc.Model.from_intervals(convert(LOWER), convert(UPPER), targets={"goal": [2]}).solve(exact=True)
    assert (list(result.lower), list(result.upper)) == ([6, 2, 0], [12, 2, 0])


@pytest.mark.parametrize("members", [["c"], "c", [2], np.array([False, False, True])])
def test_targets_by_name_number_or_mask(members):
    model = imcc.Model.from_intervals(
        LOWER, UPPER, states="abc", targets={"goal": members}, costs={"fee": ([1, 0, 0], [2, 3, 0])}
    )
    assert model.solve("cost fee to goal", exact=True)["a"] == (4, 26)


def test_actions_have_a_policy():
    fast, safe = [[0, 0.1], [0, 0]], [[0.75, 0.25], [0, 0]]
    model = imcc.Model.from_intervals(
        {"fast": fast, "safe": safe}, {"fast": [[1, 0.9], [0, 0]], "safe": safe}, targets={"goal": [1]}
    )
    assert model.solve("min time to goal").policy == ({"s(0)": "fast"}, {"s(0)": "safe"})


def test_counts_give_clopper_pearson_intervals():
    result = imcc.Model.from_counts([[90, 10], [0, 0]], confidence=0.9, targets={"goal": [1]}).solve()
    interval = stats.binomtest(10, 100).proportion_ci(0.95)
    np.testing.assert_allclose([result.lower[0], result.upper[0]], [1 / interval.high, 1 / interval.low], rtol=1e-9)


def test_impossible_moves_stay_impossible():
    counts = [[6, 2, 0], [0, 0, 0], [0, 0, 4]]
    results = [
        imcc.Model.from_counts(counts, idm=2, possible=mask, targets={"goal": [1]}).solve() for mask in (counts, None)
    ]
    np.testing.assert_allclose([result.upper[0] for result in results], [5, np.inf])


def test_choice_sets():
    result = imcc.Model.from_choices([[[0.5, 0.5], [0.75, 0.25]], []], targets={"goal": [1]}).solve(exact=True)
    assert result["s(0)"] == (Fraction(2), Fraction(4))


def test_values_beyond_floats_are_not_infinite():
    result = imcc.load(ROOT / "examples/queue.imc", constants={"size": 5000, "service": (0.38, 0.4)}).solve()
    assert Decimal("1e700") < result.upper[0] < Decimal("1e800")


def test_a_curve_has_a_result_per_horizon():
    results = imcc.Model.from_intervals(LOWER, UPPER, targets={"goal": [2]}).curve(
        "probability of goal within 1..3", states="s(1)"
    )
    assert [(result.horizon, result.lower[0]) for result in results] == [(1, 0.5), (2, 0.75), (3, 0.875)]


def test_errors_carry_their_diagnostics():
    with pytest.raises(imcc.ModelError, match="did you mean `good`") as caught:
        imcc.compile("states good\ngood -> godo")
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics[0][::3] == ("imcc::unknown_state", 2)
    with pytest.raises(imcc.ModelError, match=r"at `s\(0\)`, the upper bounds sum to 0.1"):
        imcc.Model.from_intervals(LOWER, LOWER)
    with pytest.raises(imcc.ModelError, match="NaN"):
        imcc.Model.from_intervals([[np.nan]], [[1]])
    with pytest.raises(ValueError, match="shape"):
        imcc.Model.from_intervals(LOWER, UPPER[:2])


def test_a_precision_not_reached_is_an_error_with_the_result():
    with pytest.raises(imcc.PrecisionError) as caught:
        imcc.load(ROOT / "examples/pump.imc").solve(method="vi", max_iterations=3)
    assert caught.value.result.error > 1e-6


def test_models_and_results_pickle():
    arrays = imcc.Model.from_intervals(
        LOWER, UPPER, states=["a b", 'q"', "c"], targets={"goal": [2]}, costs={"fee": [1, 2, 0]}
    )
    for model in (imcc.load(ROOT / "examples/queue.imc", constants={"size": 7}), arrays):
        result = model.solve(exact=True)
        for copy in (pickle.loads(pickle.dumps(model)).solve(exact=True), pickle.loads(pickle.dumps(result))):
            assert (copy.states, list(copy.upper)) == (result.states, list(result.upper))


def test_a_solve_releases_the_interpreter_and_stops_on_ctrl_c():
    model = imcc.compile("states a, b, g\na -> { g: 1e-15, b: rest }\nb -> a")
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.solve("time to g", method="vi", budget=1e9)


def test_the_dask_example_runs_on_a_local_cluster():
    example = ROOT / "python/examples/sweep_on_dask.py"
    lines = subprocess.run([sys.executable, example], check=True, capture_output=True, text=True).stdout.splitlines()
    expected = imcc.load(ROOT / "examples/queue.imc", constants={"size": 80, "service": 0.35}).solve()
    np.testing.assert_allclose(
        [float(word) for word in lines[-1].split()], [80, expected.lower[0], expected.upper[0]], rtol=1e-5
    )


def test_the_manual_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "python.md", None, 0)
    )
    assert outcome.attempted > 0 and outcome.failed == 0
    assert doctest.testmod(imcc).failed == 0


def test_a_pickle_of_the_first_release_still_opens():
    result = pickle.loads(Path(__file__).with_name("result-0.1.0.pickle").read_bytes())
    assert result["a"] == result.model.solve(exact=True)["a"] == (2, 4)
