"""Reading other tools' files against Storm, and importing a long log."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import IMCC, duration, factor, peak_bytes, scratch, storm, table, time_imcc
from workloads import decisions, scatter

# Every state is in the set, so the time is that of reading and checking.
NOTHING = "probability of s within 0"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def reading(folder: Path) -> Iterator[list[str]]:
    for workload in (scatter(95_000), decisions(95_000)):
        drn = workload.write_drn(folder)
        theirs = sorted(storm(drn).load for _ in range(3))[1]
        for path in (drn, drn.with_suffix(".tra"), drn.with_suffix(".umb")):
            if path != drn:
                subprocess.run([IMCC, "export", drn, "-o", path], check=True)
            command = ("solve", path, "-q", NOTHING)
            ours = time_imcc(*command)
            against = [duration(theirs), factor(theirs / ours.seconds)] if path == drn else ["", ""]
            size, peak = megabytes(path.stat().st_size), megabytes(peak_bytes(*command))
            yield [path.name, size, duration(ours.seconds), peak, *against]


def write_log(path: Path, lines: int, length: int = 100) -> None:
    """Histories of `length` visits, in order."""
    generator, states = random.Random(1), ["new", "good", "worn", "poor", "broken"]
    with path.open("w") as file:
        file.write("id,time,state\n")
        for history in range(lines // length):
            visits = enumerate(generator.choices(states, k=length))
            file.write("".join(f"{history},{time},{state}\n" for time, state in visits))


def importing(folder: Path) -> Iterator[list[str]]:
    path = folder / "log.csv"
    for lines in (1_000_000, 10_000_000):
        write_log(path, lines)
        command = ("import", path, "--state", "state", "--id", "id", "--time", "time")
        ours = time_imcc(*command)
        yield [f"{lines:,}", megabytes(path.stat().st_size), duration(ours.seconds), megabytes(peak_bytes(*command))]


def main() -> None:
    with scratch() as folder:
        table(["Log lines", "Size", "Import", "Peak memory"], importing(folder))
        table(["File", "Size", "imcc, whole process", "Peak memory", "Storm, load only", "Ratio"], reading(folder))


if __name__ == "__main__":
    main()
