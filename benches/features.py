"""Each kind of query, stiff models, unusual shapes, and each interface."""

import time
from collections.abc import Iterator
from pathlib import Path

import workloads as models
from harness import ROOT, duration, factor, scratch, solve, table, time_imcc

PUMP = ROOT / "examples" / "pump.imc"


def written(folder: Path, text: str) -> Path:
    path = folder / "model.imc"
    path.write_text(text)
    return path


def seconds(*arguments: object) -> float:
    return time_imcc("solve", *arguments).seconds


def queries() -> None:
    texts = [
        "time to goal",
        "time to goal within 100",
        "probability of goal avoiding s(5, 5)",
        "probability of goal within 1..100",
        "cost fee to goal",
        "cost fee within 100",
        "cost fee discount 0.99",
        "cost fee",
        "quantile 0.9 of time to goal",
    ]
    extras = "absorbing goal\nstart s(9, 9)\ncost fee { s(x, y) if x > 0 and y mod 2 == 0: [1, 2] }\n"
    with scratch() as small, scratch() as large:
        grids = [str(models.drift(side).text).replace("s(x, y) ->", "s(x, y) if x + y > 0 ->") for side in (10, 300)]
        paths = [written(folder, grid + extras) for folder, grid in zip((small, large), grids, strict=True)]
        rows = ([f"`{text}`", *(duration(seconds(path, "-q", text)) for path in paths)] for text in texts)
        table(["Query on `drift`", "100 states", "90,000 states"], rows)


def stiff() -> None:
    million = 1_000_000
    pairs = [
        (
            "fair walk, 1e6 states",
            models.queue(million, (300, 300), (300, 300)),
            models.queue(million, (350, 350), (300, 300)),
        ),
        (
            "interval queue against its drift, 1e6 states",
            models.queue(million, (280, 320), (330, 370)),
            models.queue(million),
        ),
        ("300 × 300 interval grid against its drift", models.drift(towards=210), models.drift()),
    ]

    def rows(folder: Path) -> Iterator[list[object]]:
        for name, *pair in pairs:
            hard, easy = (seconds(workload.write_imc(folder)) for workload in pair)
            yield [name, duration(hard), duration(easy), factor(hard / easy)]
        path = models.scatter(200).write_imc(folder)
        yield ["`scatter` of 200 states with `--exact`", duration(seconds(path, "--exact")), "", ""]

    with scratch() as folder:
        table(["Model", "Time", "An easy one of its shape", "Ratio"], rows(folder))


SHAPES = {
    "40 × 40 × 40 grid": """states s(x: 0..39, y: 0..39, z: 0..39)
target goal = s(0, 0, 0)
s(x, y, z) -> { s(max(x - 1, 0), y, z): 0.19 ± 0.01, s(x, max(y - 1, 0), z): 0.19 ± 0.01,
  s(x, y, max(z - 1, 0)): 0.19 ± 0.01, s(min(x + 1, 39), y, z): 0.14 ± 0.01,
  s(x, min(y + 1, 39), z): 0.14 ± 0.01, s(x, y, min(z + 1, 39)): rest }""",
    "2,000 components of 100 states": """states s(k: 0..1999, i: 0..99)
target goal = s(0, i)
s(k, i) -> { s(k, (i + 1) mod 100): [0.4, 0.5], s(k, (7 * i + 3) mod 100): rest,
  s(k - 1, i): [0.01, 0.02] if i < 9 }""",
    "a hub with 1e6 successors": """states hub, s(i: 0..999_999)
target goal = s(0)
hub -> { s(i): [5e-7, 2e-6] for i in 0..999_999 }
s(i) -> { s(i - 1): [0.1, 0.2], hub: rest }""",
    "300 × 300 grid, zero lower bounds": """states s(x: 0..299, y: 0..299)
target goal = s(0, 0)
s(x, y) -> { s(max(x - 1, 0), y): [0, 0.5], s(x, max(y - 1, 0)): [0, 0.5],
  s(min(x + 1, 299), y): [0, 0.1], s(x, min(y + 1, 299)): [0, 0.1] }""",
    "300 × 300 grid, total variation": """states s(x: 0..299, y: 0..299)
target goal = s(0, 0)
s(x, y) -> total_variation(0.03) { s(max(x - 1, 0), y): 0.3, s(x, max(y - 1, 0)): 0.3,
  s(min(x + 1, 299), y): 0.2, s(x, min(y + 1, 299)): 0.2 }""",
    "a chain of 1e7 states": """states s(i: 0..9_999_999)
target goal = s(0)
s(i) -> { s(i - 1): [0.4, 0.5], s(i): rest }""",
}


def shapes() -> None:
    def rows(folder: Path) -> Iterator[list[object]]:
        listed = [
            models.shuffled(models.drift()),
            models.scatter(below=100, above=50, name="scatter, zero lower bounds"),
        ]
        for name, text in [
            *SHAPES.items(),
            *((workload.name, workload.write_imc(folder).read_text()) for workload in listed),
        ]:
            path = written(folder, text)
            transitions = solve(path, "--from", "goal")["model"]["transitions"]
            yield [name, f"{transitions:,}", duration(seconds(path))]

    with scratch() as folder:
        table(["Shape", "Transitions", "Time"], rows(folder))


def interfaces() -> None:
    import imcc

    def once(path: Path) -> list[float]:
        commands = [
            ("solve", path),
            ("solve", path, "--format", "json"),
            ("explain", path),
            ("explain", path, "--format", "json"),
        ]
        times = [time_imcc(*command, runs=1).seconds for command in commands]
        library = solve(path)["results"][0]["seconds"]
        started = time.perf_counter()
        model = imcc.load(path)
        loaded = time.perf_counter()
        model.solve()
        ended = time.perf_counter()
        return [*times, ended - started, library, ended - loaded]

    def rows(folder: Path) -> Iterator[list[object]]:
        for path in (PUMP, models.scatter(125_000).write_imc(folder), models.drift(500).write_imc(folder)):
            # The ratios are close to 1, so the interfaces take turns, and each has its best of many runs.
            times = [min(column) for column in zip(*(once(path) for _ in range(15)), strict=True)]
            transitions = f"{solve(path)['model']['transitions']:,}"
            for task, base, other in (
                ("`explain` against `solve`", 0, 2),
                ("the same as JSON", 1, 3),
                ("Python against the library, solving", 5, 6),
                ("Python against the command, loading too", 0, 4),
            ):
                yield [
                    path.stem,
                    transitions,
                    task,
                    duration(times[other]),
                    duration(times[base]),
                    f"{times[other] / times[base]:.2f}",
                ]

    with scratch() as folder:
        table(["Model", "Transitions", "What", "Time", "Against", "Ratio"], rows(folder))
