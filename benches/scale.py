"""Growth of time and memory, and how close a sweep comes to the memory bus."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import workloads as models
from harness import duration, factor, peak_bytes, scratch, solve, table, time_imcc


def growth() -> None:
    families: list[tuple[Callable[[int], models.Workload], int, int]] = [
        (models.queue, 1_000_000, 10_000_000),
        (models.scatter, 100_000, 1_000_000),
        (models.drift, 316, 1000),
    ]

    def rows(folder: Path) -> Iterator[list[object]]:
        for make, *sizes in families:
            times = []
            for workload in map(make, sizes):
                path = workload.write_imc(folder)
                times.append(time_imcc("solve", path, runs=3, patience=60).seconds)
            transitions = solve(path, "--from", "goal")["model"]["transitions"]
            peaks = [f"{peak_bytes('solve', path, '--threads', threads) / transitions:.0f}" for threads in (2, 1)]
            yield [workload.name, f"{workload.size:,}", *map(duration, times), factor(times[1] / times[0]), *peaks]

    with scratch() as folder:
        head = ["Workload", "States", "A tenth of them", "All", "Ratio", "Peak bytes per transition", "with one thread"]
        table(head, rows(folder))


def bandwidth(threads: int) -> float:
    """Bytes per second, reading arrays far larger than the caches."""
    arrays, best = [np.ones(1 << 26, np.int64) for _ in range(threads)], 0.0
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = time.perf_counter()
            list(pool.map(np.max, arrays))
            best = max(best, threads * arrays[0].nbytes / (time.perf_counter() - started))
    return best


def machine() -> None:
    def rows(folder: Path) -> Iterator[list[object]]:
        alone, both = bandwidth(1), bandwidth(2)
        yield ["reading memory", f"{alone / 1e9:.1f} GB/s", f"{both / 1e9:.1f} GB/s", factor(both / alone)]
        # An entry is a column and one or two doubles.
        for workload, width in ((models.credal(500), 12), (models.scatter(500_000), 20)):
            path, rates = workload.write_imc(folder), []
            for threads in (1, 2):
                short, long = (
                    solve(path, "-q", f"time to goal within {steps}", "--threads", threads) for steps in (10, 60)
                )
                sweep = (long["results"][0]["seconds"] - short["results"][0]["seconds"]) / (2 * 50)
                rates.append(long["model"]["transitions"] * width / sweep)
            name = f"a sweep of `{workload.name}`, {workload.size:,} states"
            yield [name, *(f"{rate / 1e9:.1f} GB/s" for rate in rates), factor(rates[1] / rates[0])]
        for workload in (models.scatter(100_000), models.drift()):
            path = workload.write_imc(folder)
            times = [time_imcc("solve", path, "--threads", threads).seconds for threads in (1, 2)]
            yield [
                f"all of `{workload.name}`, {workload.size:,} states",
                *map(duration, times),
                factor(times[0] / times[1]),
            ]

    with scratch() as folder:
        table(["", "One thread", "Two", "Gain"], rows(folder))
