"""Times imcc as a whole process, and Storm's load and solve."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
IMCC = os.environ.get("IMCC", str(ROOT / "target" / "release" / "imcc"))


@dataclass(frozen=True)
class Timing:
    seconds: float


@dataclass(frozen=True)
class StormRun:
    load: float
    solve: float
    # For each bound, the value at every state.
    values: list[list[float]]

    @property
    def seconds(self) -> float:
        return self.load + self.solve


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="imcc-bench-") as folder:
        yield Path(folder)


def time_imcc(*arguments: object, runs: int = 9, status: int = 0, patience: float = 4) -> Timing:
    """The median of several runs, from the start of the process to its end. None starts after `patience` seconds."""
    timings: list[Timing] = []
    # Otherwise the system may write out the new model files during a run.
    os.sync()
    while len(timings) < runs and sum(timing.seconds for timing in timings) < patience:
        started = time.perf_counter()
        with subprocess.Popen(
            [IMCC, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            _, code, _ = os.wait4(process.pid, 0)
        timings.append(Timing(time.perf_counter() - started))
        if os.waitstatus_to_exitcode(code) != status:
            raise RuntimeError(f"imcc {arguments} exited with {os.waitstatus_to_exitcode(code)}")
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def solve(*arguments: object) -> Any:
    """What `imcc solve` prints as JSON."""
    command = [IMCC, "solve", *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def storm(drn: Path, *properties: str, setting: str = "default", limit: float = 900) -> StormRun:
    """Runs Storm in a process of its own. A property that starts with `-` or `+` resolves intervals low or high."""
    command = [sys.executable, str(ROOT / "benches" / "storm.py"), str(drn), setting, *properties]
    output = subprocess.run(command, check=True, capture_output=True, timeout=limit).stdout
    return StormRun(**json.loads(output.splitlines()[-1]))


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def factor(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio < 10 else f"{ratio:,.0f}x"


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is known."""
    print("\n| " + " | ".join(head) + " |\n|" + "---|" * len(head), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def peak_bytes(*arguments: object) -> int:
    """The most memory that one run holds. A fresh launcher keeps this process's own memory out of the count."""
    launcher = (
        "import resource, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL, stderr=s.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-c", launcher, IMCC, *map(str, arguments)]))
