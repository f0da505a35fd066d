"""One timed run of Storm, for `harness.storm`. Starting Python and importing Storm are not counted."""

import json
import sys
import time
from typing import Any

import stormpy


def environment(setting: str) -> Any:
    """`default`, `sound`, `policy-iteration`, or the name of a sound method for both kinds of equation."""
    kinds = stormpy.environments
    chosen = stormpy.Environment() if setting in ("default", "policy-iteration") else kinds.sound()
    if setting == "policy-iteration":
        chosen.solver().min_max().method = kinds.MinMaxMethod.POLICY_ITERATION
    elif setting not in ("default", "sound"):
        chosen.solver().min_max().method = getattr(kinds.MinMaxMethod, setting)
        chosen.solver().set_linear_equation_solver_type(kinds.EquationSolverType.NATIVE)
        chosen.solver().native().method = getattr(kinds.NativeLinearEquationSolverMethod, setting)
    return chosen


def main(path: str, setting: str, *properties: str) -> None:
    with open(path) as file:
        has_intervals = "double-interval" in file.read(200)
    started = time.perf_counter()
    model = (
        stormpy.build_model_from_drn[stormpy.Interval](path) if has_intervals else stormpy.build_model_from_drn(path)
    )
    loaded = time.perf_counter()
    modes = {"-": stormpy.UncertaintyResolutionMode.MINIMIZE, "+": stormpy.UncertaintyResolutionMode.MAXIMIZE}
    results = []
    for text in properties:
        options = {"uncertainty_resolution_mode": modes[text[0]]} if text[0] in modes else {}
        formula = stormpy.parse_properties(text.lstrip("+-"))[0]
        results.append(stormpy.model_checking(model, formula, environment=environment(setting), **options))
    solved = time.perf_counter()
    print(
        json.dumps(
            {
                "load": loaded - started,
                "solve": solved - loaded,
                "values": [[float(result.get_value(state)) for state in range(model.nr_states)] for result in results],
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
