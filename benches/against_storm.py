"""imcc's whole process beside Storm's load and solve, with the values compared at every state."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import workloads as models
from harness import StormRun, duration, factor, scratch, solve, storm, table, time_imcc

GOAL = '=? [F "goal"]'
SOUND = ("sound", "OPTIMISTIC_VALUE_ITERATION", "SOUND_VALUE_ITERATION", "INTERVAL_ITERATION")


def deviation(path: Path, query: str, theirs: StormRun, most: float) -> float:
    """How far Storm's values are from imcc's, relative to the largest. Past `most`, one of them is wrong."""
    (result,) = solve(path, "-q", query, "--all")["results"]
    worst = 0.0
    for bound, values in zip(("lower", "upper"), theirs.values, strict=False):
        ours = [float(state[bound]) for state in result["states"]]
        worst = max(worst, max(abs(a - b) for a, b in zip(ours, values, strict=True)) / max(ours))
    if not result["converged"] or worst > most:
        raise AssertionError(f"{path.name}: {query}: the values differ by {worst:.2g}")
    return worst


def workloads(scale: float, seed: int) -> None:
    def rows(folder: Path) -> Iterator[list[object]]:
        ratios = []
        for workload in models.standard(scale, seed):
            text, drn = workload.write_imc(folder), workload.write_drn(folder)
            if workload.has_intervals:
                aim = "min" * workload.has_actions
                theirs = storm(drn, f"-R{aim}{GOAL}", f"+R{aim}{GOAL}")
            else:
                theirs = storm(drn, f"Rmin{GOAL}", f"Rmax{GOAL}", setting="policy-iteration")
            query = "min " * workload.has_actions + "time to goal"
            ours, from_drn = (time_imcc("solve", path, "-q", query).seconds for path in (text, drn))
            ratios.append((theirs.seconds / ours, theirs.seconds / from_drn))
            times = [
                duration(theirs.seconds),
                duration(ours),
                factor(ratios[-1][0]),
                duration(from_drn),
                factor(ratios[-1][1]),
            ]
            yield [workload.name, f"{workload.size:,}", *times, f"{deviation(text, query, theirs, 0.2):.2%}"]
        means = [factor(statistics.geometric_mean(column)) for column in zip(*ratios, strict=True)]
        yield ["geometric mean", "", "", "", means[0], "", means[1], ""]

    with scratch() as folder:
        table(
            ["Workload", "States", "Storm", "imcc, `.imc`", "Gain", "imcc, `.drn`", "Gain", "Storm is off by"],
            rows(folder),
        )


def others() -> None:
    """Probabilities and horizons; and plain models, with Storm at the fastest of its sound settings."""
    trap = models.drift(trap=True, name="drift with a trap")
    cases = [
        (trap, "probability of goal", [f"-P{GOAL}", f"+P{GOAL}"]),
        (trap, "probability of goal within 1000", [f'{mode}P=? [F<=1000 "goal"]' for mode in "-+"]),
        (models.scatter(100_000, below=0, above=0, name="plain scatter"), "time to goal", [f"R{GOAL}"]),
        (models.drift(width=0, name="plain drift"), "time to goal", [f"R{GOAL}"]),
        (models.decisions(100_000), "min time to goal", [f"Rmin{GOAL}"]),
    ]

    def rows(folder: Path) -> Iterator[list[object]]:
        for workload, query, properties in cases:
            text, drn = workload.write_imc(folder), workload.write_drn(folder)
            runs = (
                storm(drn, *properties, setting=setting)
                for setting in (["default"] if workload.has_intervals else SOUND)
            )
            theirs, ours = min(runs, key=lambda run: run.seconds), time_imcc("solve", text, "-q", query).seconds
            deviation(text, query, theirs, 0.05 if workload.has_intervals else 1e-5)
            yield [workload.name, f"`{query}`", duration(theirs.seconds), duration(ours), factor(theirs.seconds / ours)]

    with scratch() as folder:
        table(["Model", "Query", "Storm", "imcc", "Gain"], rows(folder))
