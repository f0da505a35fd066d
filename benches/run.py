"""Runs the benchmarks and prints their tables as Markdown.

pip install stormpy==2.0.0 numpy scipy ./python
python benches/run.py [SECTION]... [--scale 0.5] [--seed 2]
"""

import argparse
import importlib
import os
import subprocess
from collections.abc import Callable

import against_storm
import features
import scale
from harness import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the size of the eight workloads")
    parser.add_argument("--seed", type=int, default=1)
    sections: dict[str, Callable[[], object]] = {
        "storm": lambda: against_storm.workloads(arguments.scale, arguments.seed),
        "others": against_storm.others,
        "protocols": lambda: importlib.import_module("protocols").main(),
        "queries": features.queries,
        "stiff": features.stiff,
        "shapes": features.shapes,
        "interfaces": features.interfaces,
        "scale": scale.growth,
        "machine": scale.machine,
        "files": lambda: importlib.import_module("files").main(),
        "editor": lambda: importlib.import_module("editor").main(),
        "iterations": lambda: subprocess.run(["cargo", "bench", "-q", "--bench", "iterations"], cwd=ROOT, check=True),
    }
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(sections)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"there is no section {unknown.pop()}")
    if "IMCC" not in os.environ:
        subprocess.run(["cargo", "build", "-q", "--release"], cwd=ROOT, check=True)
    for name in arguments.sections or sections:
        sections[name]()


if __name__ == "__main__":
    main()
