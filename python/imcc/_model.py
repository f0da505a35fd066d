"""Models, and the ways to make them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from . import _arrays
from ._arrays import Costs, Entries, Matrix, Targets
from ._core import Core
from ._errors import Diagnostic, PrecisionError
from ._result import Request, Result, as_array

Constants = Mapping[str, object]


class Model:
    """A valid model. Make one with `load`, `compile` or a `from_` method."""

    def __init__(self, core: Core, constants: Constants | None = None) -> None:
        self._core = core
        self._constants = dict(constants or {})

    @classmethod
    def from_intervals(
        cls,
        lower: Matrix | Mapping[str, Matrix],
        upper: Matrix | Mapping[str, Matrix],
        *,
        targets: Targets | None = None,
        states: Iterable[object] | None = None,
        costs: Costs | None = None,
    ) -> Model:
        """From square matrices of bounds, or from one pair per action. A row of zeros is no row."""
        lows, highs = _by_action(lower), _by_action(upper)
        if lows.keys() != highs.keys() or not lows:
            raise ValueError("the lower and upper bounds need the same actions")
        count = _arrays.side(next(iter(lows.values())))
        layers = [
            (action, np.arange(count), _arrays.between(lows[action], highs[action], (count, count))) for action in lows
        ]
        return cls(Core.build(_arrays.recipe(count, layers, states, targets, costs)))

    @classmethod
    def from_counts(
        cls,
        counts: Matrix,
        *,
        confidence: float | None = None,
        idm: float | None = None,
        possible: Matrix | None = None,
        targets: Targets | None = None,
        states: Iterable[object] | None = None,
        costs: Costs | None = None,
    ) -> Model:
        """From the number of times that each move was seen.

        The rows hold together at the level `confidence`, by default 0.95; or `idm` is the strength of
        an imprecise Dirichlet model. Unseen moves are possible, unless the matrix `possible` has 0
        for them. A state without data has no row.
        """
        if confidence is not None and idm is not None:
            raise ValueError("give `confidence` or `idm`, not both")
        if confidence is not None and not 0 < confidence < 1:
            raise ValueError(f"the confidence lies strictly between 0 and 1, and this is {confidence}")
        count = _arrays.side(counts)
        seen, _ = _arrays.nonzero(counts, (count, count))
        rows = np.unique(seen // max(count, 1))
        if possible is None and len(rows) * count > 10**8:
            raise ValueError("letting every move be possible is past the limit of 100 million entries; give `possible`")
        keys, values, _ = _arrays.between(
            counts, np.ones((count, count), bool) if possible is None else possible, (count, count)
        )
        has_data = np.isin(keys // max(count, 1), rows)
        layer = (None, np.arange(count), Entries(keys[has_data], values[has_data], values[has_data]))
        # One step up, so that rounding never lowers the level.
        level = float(np.nextafter(1 - (1 - (confidence or 0.95)) / max(len(rows), 1), 1))
        estimate = ("confidence", level) if idm is None else ("idm", idm)
        return cls(Core.build(_arrays.recipe(count, [layer], states, targets, costs, estimate)))

    @classmethod
    def from_choices(
        cls,
        choices: Sequence[Matrix],
        *,
        targets: Targets | None = None,
        states: Iterable[object] | None = None,
        costs: Costs | None = None,
    ) -> Model:
        """From a matrix for each state, whose rows are the distributions that it may mix."""
        count, owners, keys, values = len(choices), [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0)]
        rows = 0
        for state, matrix in enumerate(choices):
            if np.shape(matrix)[0] > 0:
                height = _arrays.side(matrix)
                own_keys, own_values = _arrays.nonzero(matrix, (height, count))
                owners.append(np.full(height, state))
                keys.append(own_keys + rows * count)
                values.append(own_values)
                rows += height
        entries = Entries(np.concatenate(keys), np.concatenate(values), np.concatenate(values))
        return cls(Core.build(_arrays.recipe(count, [(None, np.concatenate(owners), entries)], states, targets, costs)))

    @property
    def states(self) -> list[str]:
        """The names of all states."""
        return self._core.names(list(range(self._core.size()[0])))

    @property
    def queries(self) -> list[str]:
        """The model's own queries, or else the time to each target."""
        return self._core.queries()

    @property
    def warnings(self) -> list[Diagnostic]:
        """Likely mistakes."""
        return [Diagnostic(*fields) for fields in self._core.warnings()]

    def solve(
        self,
        query: str | None = None,
        *,
        states: str | None = None,
        all_states: bool = False,
        method: Literal["auto", "pi", "vi"] = "auto",
        precision: float = 1e-6,
        exact: bool = False,
        max_iterations: int | None = None,
        budget: float = 1,
    ) -> Result:
        """Answers a query, by default the model's only one, at its start states or at the set `states`."""
        if query is None and len(self.queries) != 1:
            raise ValueError(f"name the query to solve; the model has {self.queries or 'none'}")
        text = self.queries[0] if query is None else query
        results = self._solve(Request(text, states, all_states, method, precision, exact, max_iterations, budget))
        if len(results) > 1:
            raise ValueError("a range of horizons has several results; ask for them with `curve`")
        return results[0]

    def curve(
        self,
        query: str,
        *,
        states: str | None = None,
        all_states: bool = False,
        precision: float = 1e-6,
        exact: bool = False,
        budget: float = 1,
    ) -> list[Result]:
        """One result for each horizon of a query with `within A..B`."""
        return self._solve(Request(query, states, all_states, "auto", precision, exact, None, budget))

    def _solve(self, request: Request) -> list[Result]:
        results = []
        for fields in self._core.solve(request):
            stop = fields.pop("stop")
            fields |= {bound: as_array(fields[bound], request.exact) for bound in ("lower", "upper")}
            results.append(Result(**fields, model=self, request=request))
            if stop is not None:
                raise PrecisionError(stop, results[-1])
        return results

    def export(self, path: str | PathLike[str]) -> list[str]:
        """Writes a `.imc`, `.drn`, `.tra` or `.umb` file, and gives what its reader should know."""
        return self._core.export(path)

    def __reduce__(self) -> tuple[Any, ...]:
        text = self._core.text()
        if text is None:
            with TemporaryDirectory() as folder:
                self.export(path := Path(folder, "model.imc"))
                text = path.read_text(encoding="utf-8")
        return _restore, (text, self._constants, self.queries)

    def __repr__(self) -> str:
        return "<imcc.Model of {} states and {} transitions>".format(*self._core.size())


def _by_action(bound: Matrix | Mapping[str, Matrix]) -> dict[Any, Matrix]:
    # A SciPy matrix in the format DOK is a dict too.
    is_keyed = isinstance(bound, Mapping) and not hasattr(bound, "tocsr")
    return dict(bound) if is_keyed else {None: bound}


def _restore(text: str, constants: Constants, queries: Sequence[str]) -> Model:
    """Stored pickles name this function, so its name and arguments stay as they are."""
    return compile(text, constants=constants, queries=queries)


def _assignments(constants: Constants | None) -> list[tuple[str, str]]:
    def text(value: object) -> str:
        return f"[{value[0]}, {value[1]}]" if isinstance(value, tuple | list) and len(value) == 2 else str(value)

    return [(name, text(value)) for name, value in (constants or {}).items()]


def compile(text: str, *, constants: Constants | None = None, queries: Sequence[str] = ()) -> Model:
    """Compiles `.imc` text. A constant's value is a number, a pair for an interval, or an expression."""
    return Model(Core.compile(text, _assignments(constants), list(queries)), constants)


def load(
    path: str | PathLike[str],
    *,
    constants: Constants | None = None,
    queries: Sequence[str] = (),
    normalize: bool = False,
) -> Model:
    """Reads a `.imc`, `.drn`, `.tra` or `.umb` file."""
    return Model(Core.load(path, _assignments(constants), list(queries), normalize), constants)
