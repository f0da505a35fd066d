"""Dense and sparse matrices as lists of rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Whatever NumPy can make a matrix of, or a SciPy sparse array.
Matrix = Any
Targets = Mapping[str, Iterable[int | str]]
# One amount per state, or a tuple of the least and the most.
Costs = Mapping[str, Any]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Entries(NamedTuple):
    """Entries in the order of their rows; a key is `row * count + column`."""

    keys: Integers
    lower: Floats
    upper: Floats


class Recipe(NamedTuple):
    size: int
    names: list[str] | None
    owners: Integers
    actions: Integers
    action_names: list[str]
    starts: Integers
    columns: Integers
    lower: Floats
    upper: Floats
    estimate: tuple[str, float] | None
    targets: list[tuple[str, list[int]]]
    costs: list[tuple[str, list[float], list[float]]]


def nonzero(matrix: Matrix, shape: tuple[int, ...]) -> tuple[Integers, Floats]:
    """The keys and values of the entries that are not 0."""
    if np.shape(matrix) != shape:
        raise ValueError(f"a matrix has the shape {np.shape(matrix)}, where {shape} is needed")
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        owners = np.repeat(np.arange(shape[0], dtype=np.int64), np.diff(rows.indptr))
        return owners * shape[1] + rows.indices, _floats(rows.data)
    flat = _floats(np.asarray(matrix)).ravel()
    keys = np.flatnonzero(flat).astype(np.int64)
    return keys, flat[keys]


def _floats(values: NDArray[Any]) -> Floats:
    # A short float stands for its own shortest decimal, not for that of the double it widens to.
    is_short = values.dtype in (np.float16, np.float32)
    return (values.astype(str) if is_short else values).astype(np.float64)


def between(lower: Matrix, upper: Matrix, shape: tuple[int, ...]) -> Entries:
    """The entries at which either matrix is not 0."""
    (low_keys, lows), (high_keys, highs) = nonzero(lower, shape), nonzero(upper, shape)
    if np.array_equal(low_keys, high_keys):
        return Entries(low_keys, lows, highs)
    keys = np.union1d(low_keys, high_keys)
    entries = Entries(keys, np.zeros(len(keys)), np.zeros(len(keys)))
    entries.lower[np.searchsorted(keys, low_keys)] = lows
    entries.upper[np.searchsorted(keys, high_keys)] = highs
    return entries


def side(matrix: Matrix) -> int:
    shape = np.shape(matrix)
    if len(shape) != 2:
        raise ValueError(f"a matrix has two dimensions, and this has the shape {shape}")
    return int(shape[0])


def recipe(
    count: int,
    layers: Sequence[tuple[str | None, Integers, Entries]],
    states: Iterable[object] | None,
    targets: Targets | None,
    costs: Costs | None,
    estimate: tuple[str, float] | None = None,
) -> Recipe:
    """Each layer has an action, the state of each of its rows, and their entries. Empty rows are left out."""
    names = None if states is None else [str(name) for name in states]
    if names is not None and len(names) != count:
        raise ValueError(f"there are {len(names)} names for {count} states")
    owners, actions, lengths = [], [], []
    for index, (action, of_rows, entries) in enumerate(layers):
        sizes = np.bincount(entries.keys // max(count, 1), minlength=len(of_rows))
        owners.append(of_rows[sizes > 0])
        actions.append(np.full(len(owners[-1]), -1 if action is None else index, dtype=np.int64))
        lengths.append(sizes[sizes > 0])
    numbers = {name: number for number, name in enumerate(names or [])}
    return Recipe(
        count,
        names,
        np.concatenate(owners),
        np.concatenate(actions),
        [action or "" for action, _, _ in layers],
        np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int64),
        np.concatenate([entries.keys % max(count, 1) for _, _, entries in layers]),
        np.concatenate([entries.lower for _, _, entries in layers]),
        np.concatenate([entries.upper for _, _, entries in layers]),
        estimate,
        [(name, _members(members, numbers, count)) for name, members in (targets or {}).items()],
        [(name, *_ends(amounts)) for name, amounts in (costs or {}).items()],
    )


def _members(members: Iterable[int | str], numbers: Mapping[str, int], count: int) -> list[int]:
    """States by name, by number, or as a mask."""
    listed = [members] if isinstance(members, str) else list(members)
    if len(listed) == count and all(isinstance(member, bool | np.bool_) for member in listed):
        return [state for state, is_member in enumerate(listed) if is_member]
    found = [numbers.get(member, -1) if isinstance(member, str) else member for member in listed]
    for member, number in zip(listed, found, strict=True):
        if isinstance(number, bool | np.bool_) or not isinstance(number, int | np.integer) or not 0 <= number < count:
            raise ValueError(f"a target lists {member!r}, which is none of the {count} states")
    return [int(number) for number in found]


def _ends(amounts: Any) -> tuple[list[float], list[float]]:
    is_pair = isinstance(amounts, tuple) and len(amounts) == 2 and np.ndim(amounts[0]) == 1
    least, most = amounts if is_pair else (amounts, amounts)
    if np.ndim(least) != 1 or np.shape(least) != np.shape(most):
        raise ValueError("a cost is one amount per state, or a tuple of two such arrays")
    return _floats(np.asarray(least)).tolist(), _floats(np.asarray(most)).tolist()
