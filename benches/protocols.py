"""PRISM's protocol models from the examples that come with stormpy, as they are and with intervals."""

import re
from collections.abc import Iterator
from pathlib import Path

import stormpy

from against_storm import SOUND, deviation
from harness import duration, factor, scratch, storm, table, time_imcc

EXAMPLES = Path(stormpy.__file__).parent / "examples" / "files"
# The file, its constants, and the question for imcc and for Storm.
CASES = [
    ("dtmc/brp.pm", "N=2000,MAX=10", "probability of target", 'P=? [F "target"]'),
    ("mdp/coin2.nm", "K=64", "max cost steps to finished", 'R{"steps"}max=? [F "finished"]'),
    ("mdp/firewire.nm", "delay=36,fast=0.5", "min cost time to elected", 'R{"time"}min=? [F "elected"]'),
    (
        "mdp/wlan0_collide.nm",
        "COL=6,TRANS_TIME_MAX=315",
        "max probability of sixCollisions",
        'Pmax=? [F "sixCollisions"]',
    ),
]


def widened(drn: Path) -> Path:
    """The same model with each probability below 1 known only to within 2% of itself."""

    def interval(entry: re.Match[str]) -> str:
        chance = float(entry[2])
        low, high = (1.0, 1.0) if chance == 1 else (0.98 * chance, min(1.02 * chance, 1))
        return f"{entry[1]}[{low:.9g}, {high:.9g}]"

    text = re.sub(r"(?m)^(\t\t\d+ : )(\S+)$", interval, drn.read_text())
    path = drn.with_stem("widened")
    path.write_text(text.replace("@value_type: double", "@value_type: double-interval"))
    return path


def main() -> None:
    def rows(folder: Path) -> Iterator[list[object]]:
        for file, constants, query, formula in CASES:
            program = stormpy.parse_prism_program(EXAMPLES / file)
            properties = stormpy.parse_properties(formula, context=program)
            model, drn = (
                stormpy.build_model(*stormpy.instantiate_constants(program, constants, properties)),
                folder / "plain.drn",
            )
            stormpy.io.export_to_drn(model, drn)
            sound = min((storm(drn, formula, setting=setting) for setting in SOUND), key=lambda run: run.seconds)
            cells: list[object] = [Path(file).stem, constants, f"{model.nr_states:,}"]
            for path, theirs in ((drn, sound), (wide := widened(drn), storm(wide, f"-{formula}", f"+{formula}"))):
                deviation(path, query, theirs, 0.2)
                ours = time_imcc("solve", path, "-q", query).seconds
                cells += [duration(theirs.seconds), duration(ours), factor(theirs.seconds / ours)]
            yield cells

    with scratch() as folder:
        head = ["Model", "Constants", "States", "Storm, plain", "imcc", "Gain", "Storm, ± 2%", "imcc", "Gain"]
        table(head, rows(folder))
