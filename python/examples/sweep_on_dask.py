"""A sweep spread over a Dask cluster. Pass a scheduler's address, or nothing for a local cluster."""

import sys

from distributed import Client

import imcc

QUEUE = """
const size = 10
const arrival = 0.3 ± 0.02
states jobs(n: 0..size)
start jobs(0)
target overflow = jobs(size)
jobs(n) -> { jobs(n + 1): arrival, jobs(n - 1): 0.35 if n > 0, jobs(n): rest }
"""


def sweep(client: Client, sizes: list[int]) -> list[imcc.Result]:
    """Models go out to the workers and results come back, both by pickling."""
    models = [imcc.compile(QUEUE, constants={"size": size}) for size in sizes]
    results: list[imcc.Result] = client.gather(client.map(imcc.Model.solve, models, pure=False))
    return results


if __name__ == "__main__":
    with Client(sys.argv[1]) if len(sys.argv) > 1 else Client(n_workers=2, dashboard_address=None) as connected:
        all_sizes = [10, 20, 40, 80]
        for each, result in zip(all_sizes, sweep(connected, all_sizes), strict=True):
            print(f"{each:3} {result.lower[0]:.6g} {result.upper[0]:.6g}")
