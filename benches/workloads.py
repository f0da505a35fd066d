"""Generators for the benchmark models. Each is written once as .imc and once as .drn."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# A successor with its bounds as decimal text. A state has one row per choice.
Entry = tuple[int, str, str]
Row = list[Entry]


@dataclass(frozen=True)
class Workload:
    """A model in which the state numbers `goal` are the target `goal`, and each step costs 1."""

    name: str
    size: int
    goal: frozenset[int]
    rows: Callable[[int], list[Row]]
    # The model as a person would write it; without it, the rows are listed one by one.
    text: str | None = None
    has_intervals: bool = True
    # Whether the rows of a state are actions, and not the vertices of one set.
    has_actions: bool = False

    def write_imc(self, folder: Path) -> Path:
        path = folder / f"{self.name}.imc"
        with path.open("w") as file:
            file.writelines([self.text] if self.text else self._listed())
        return path

    def _listed(self) -> Iterator[str]:
        yield f"states s(i: 0..{self.size - 1})\n"
        yield "target goal = " + ", ".join(f"s({state})" for state in sorted(self.goal)) + "\n"
        for state in range(self.size):
            if state in self.goal:
                continue
            rows = [
                "{ "
                + ", ".join(f"s({to}): {low}" if low == high else f"s({to}): [{low}, {high}]" for to, low, high in row)
                + " }"
                for row in self.rows(state)
            ]
            if self.has_actions:
                yield from (f"s({state}) do a{index} -> {row}\n" for index, row in enumerate(rows))
            else:
                yield f"s({state}) -> " + "\n  | ".join(rows) + "\n"

    def write_drn(self, folder: Path) -> Path:
        body, choices = [], 0
        start = next(state for state in reversed(range(self.size)) if state not in self.goal)
        for state in range(self.size):
            is_goal = state in self.goal
            body.append(f"state {state} [{int(not is_goal)}]{' goal' * is_goal}{' init' * (state == start)}\n")
            for index, row in enumerate([[(state, "1", "1")]] if is_goal else self.rows(state)):
                choices += 1
                entries = (
                    f"\t\t{to} : [{low}, {high}]\n" if self.has_intervals else f"\t\t{to} : {low}\n"
                    for to, low, high in sorted(row)
                )
                body.append(f"\taction {index} [0]\n" + "".join(entries))
        path = folder / f"{self.name}.drn"
        with path.open("w") as file:
            file.write(f"@type: {'MDP' if choices > self.size else 'DTMC'}\n")
            file.write(f"@value_type: {'double-interval' if self.has_intervals else 'double'}\n")
            file.write(
                f"@parameters\n\n@reward_models\nsteps\n@nr_states\n{self.size}\n@nr_choices\n{choices}\n@model\n"
            )
            file.writelines(body)
        return path


def _decimal(units: int, places: int) -> str:
    return f"{units // 10**places}.{units % 10**places:0{places}}".rstrip("0").rstrip(".")


def _flat(generator: random.Random, count: int, places: int) -> list[int]:
    """Uniform on the simplex, in positive whole units that sum to exactly 10**places."""
    cuts = [0, *sorted(generator.sample(range(1, 10**places), count - 1)), 10**places]
    return [high - low for low, high in zip(cuts, cuts[1:], strict=False)]


def _random_row(generator: random.Random, successors: Iterable[int], below: int = 20, above: int = 20) -> Row:
    """A random distribution, widened by these percentages."""
    states = sorted(successors)
    weights = _flat(generator, len(states), 7)
    return [
        (to, _decimal(weight * (100 - below), 9), _decimal(min(weight * (100 + above), 10**9), 9))
        for to, weight in zip(states, weights, strict=True)
    ]


def _seeded(seed: int, state: int) -> random.Random:
    return random.Random(seed * 1_000_000_007 + state)


def credal(size: int = 200, seed: int = 1, vertices: int = 50) -> Workload:
    """Each row is the hull of distributions drawn uniformly from the simplex. State 0 is the target."""

    def rows(state: int) -> list[Row]:
        generator = _seeded(seed, state)
        return [_random_row(generator, range(size), 0, 0) for _ in range(vertices)]

    return Workload("credal", size, frozenset({0}), rows, has_intervals=False)


def dense(size: int = 300, seed: int = 1) -> Workload:
    return Workload("dense", size, frozenset({0}), lambda state: [_random_row(_seeded(seed, state), range(size))])


def scatter(size: int = 20_000, seed: int = 1, below: int = 20, above: int = 20, name: str = "scatter") -> Workload:
    def rows(state: int) -> list[Row]:
        generator = _seeded(seed, state)
        return [_random_row(generator, generator.sample(range(size), 8), below, above)]

    return Workload(name, size, frozenset(range(max(size // 1000, 1))), rows, has_intervals=below + above > 0)


def pipeline(size: int = 100_000, seed: int = 1) -> Workload:
    def rows(state: int) -> list[Row]:
        generator, earlier = _seeded(seed, state), range(max(state - 200, 0), state)
        return [_random_row(generator, generator.sample(earlier, min(4, len(earlier))))]

    return Workload("pipeline", size, frozenset({0}), rows)


def decisions(size: int = 20_000, seed: int = 1) -> Workload:
    """A plain MDP: three actions per state, each with four random successors."""

    def rows(state: int) -> list[Row]:
        generator = _seeded(seed, state)
        return [_random_row(generator, generator.sample(range(size), 4), 0, 0) for _ in range(3)]

    return Workload(
        "decisions", size, frozenset(range(max(size // 1000, 1))), rows, has_intervals=False, has_actions=True
    )


def _merged(moves: Iterable[tuple[int, int, int]]) -> Row:
    """Adds up the moves to each state; bounds are in thousandths."""
    sums: dict[int, tuple[int, int]] = {}
    for to, low, high in moves:
        before = sums.get(to, (0, 0))
        sums[to] = (before[0] + low, min(before[1] + high, 1000))
    return [(to, _decimal(low, 3), _decimal(high, 3)) for to, (low, high) in sums.items()]


def _bounds(bounds: tuple[int, int]) -> str:
    return f"[{_decimal(bounds[0], 3)}, {_decimal(bounds[1], 3)}]"


def queue(
    size: int = 5000, down: tuple[int, int] = (330, 370), up: tuple[int, int] = (280, 320), name: str = "queue"
) -> Workload:
    """A birth-death chain that has to empty."""
    stay = (1000 - down[1] - up[1], 1000 - down[0] - up[0])
    text = f"""states s(n: 0..{size - 1})
target goal = s(0)
s(n) -> {{ s(n - 1): {_bounds(down)}, s(min(n + 1, {size - 1})): {_bounds(up)}, s(n): {_bounds(stay)} }}
"""
    return Workload(
        name, size, frozenset({0}), lambda n: [_merged([(n - 1, *down), (min(n + 1, size - 1), *up), (n, *stay)])], text
    )


STEPS = {"west": (-1, 0), "south": (0, -1), "east": (1, 0), "north": (0, 1)}


def _grid(
    name: str,
    side: int,
    goal: str,
    is_goal: Callable[[int, int], bool],
    actions: dict[str, list[tuple[int, int]]],
    trap: bool = False,
) -> Workload:
    """A walk on a square; a step into a wall stays put. Each action bounds the four steps."""
    last = side - 1
    places = ["max(x - 1, 0), y", "x, max(y - 1, 0)", f"min(x + 1, {last}), y", f"x, min(y + 1, {last})"]
    text = f"states s(x: 0..{last}, y: 0..{last})\ntarget goal = {goal}\n"
    # The trap is the middle third of the anti-diagonal halfway to the corner.
    in_trap = f"x + y == {side // 2} and {side // 6} <= x and x <= {side // 3}"
    text += f"absorbing s(x, y) if {in_trap}\n" * trap
    for action, bounds in actions.items():
        entries = ", ".join(f"s({place}): {_bounds(pair)}" for place, pair in zip(places, bounds, strict=True))
        text += f"s(x, y){f' do {action}' * bool(action)}{f' if not ({in_trap})' * trap} -> {{ {entries} }}\n"

    def rows(state: int) -> list[Row]:
        x, y = divmod(state, side)
        if trap and x + y == side // 2 and side // 6 <= x <= side // 3:
            return [[(state, "1", "1")]]
        reached = [min(max(x + dx, 0), last) * side + min(max(y + dy, 0), last) for dx, dy in STEPS.values()]
        return [_merged((to, *pair) for to, pair in zip(reached, bounds, strict=True)) for bounds in actions.values()]

    goals = frozenset(x * side + y for x in range(side) for y in range(side) if is_goal(x, y))
    has_intervals = any(low != high for bounds in actions.values() for low, high in bounds)
    return Workload(name, side * side, goals, rows, text, has_intervals, len(actions) > 1)


def drift(side: int = 300, towards: int = 290, width: int = 20, trap: bool = False, name: str = "drift") -> Workload:
    steps = [(centre - width, centre + width) for centre in (towards, towards, 500 - towards, 500 - towards)]
    return _grid(name, side, "s(0, 0)", lambda x, y: x == y == 0, {"": steps}, trap)


def diffusion(side: int = 200) -> Workload:
    border = f"s(0, y), s({side - 1}, y), s(x, 0), s(x, {side - 1})"
    return _grid("diffusion", side, border, lambda x, y: bool({x, y} & {0, side - 1}), {"": [(249, 251)] * 4})


def robot(side: int = 300) -> Workload:
    """A step goes as aimed with a probability in [0.55, 0.8], and each other way with one in [0.05, 0.2]."""
    actions = {aim: [(550, 800) if step == aim else (50, 200) for step in STEPS] for aim in STEPS}
    centre = side // 2
    return _grid("robot", side, f"s({centre}, {centre})", lambda x, y: x == y == centre, actions)


def shuffled(workload: Workload, seed: int = 1) -> Workload:
    """The same model with its states in random order, and its rows listed."""
    new = list(range(workload.size))
    random.Random(seed).shuffle(new)
    old = {number: state for state, number in enumerate(new)}

    def rows(state: int) -> list[Row]:
        return [sorted((new[to], low, high) for to, low, high in row) for row in workload.rows(old[state])]

    goal = frozenset(new[state] for state in workload.goal)
    return Workload(
        f"shuffled-{workload.name}", workload.size, goal, rows, None, workload.has_intervals, workload.has_actions
    )


def standard(scale: float = 1.0, seed: int = 1) -> list[Workload]:
    """The eight workloads, with about `scale` times the usual number of transitions."""

    def side(usual: int) -> int:
        return int(usual * scale**0.5)

    return [
        credal(side(200), seed),
        dense(side(300), seed),
        scatter(int(20_000 * scale), seed),
        pipeline(int(100_000 * scale), seed),
        queue(int(5000 * scale)),
        drift(side(300)),
        diffusion(side(200)),
        robot(side(300)),
    ]
