"""The answer to one query."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

    from ._model import Model


class Request(NamedTuple):
    query: str
    states: str | None
    all_states: bool
    method: str
    precision: float
    exact: bool
    max_iterations: int | None
    budget: float


class Policy(NamedTuple):
    """For each bound, the action of each state that has several."""

    lower: dict[str, str]
    upper: dict[str, str]


@dataclass(frozen=True, eq=False)
class Result:
    """Both bounds at the reported states. Each is within the relative `error` of the truth.

    The arrays hold floats. They hold `Fraction`s if `exact` was asked for, and `Decimal`s if a
    value is outside the range of floats, so that `inf` and 0 always mean what they say.
    """

    query: str
    lower: NDArray[Any]
    upper: NDArray[Any]
    error: float
    horizon: int | None
    iterations: tuple[int, int]
    seconds: float
    numbers: NDArray[np.uint32] = field(repr=False)
    model: Model = field(repr=False)
    request: Request = field(repr=False)

    @cached_property
    def states(self) -> list[str]:
        """The names of the reported states; `numbers` has their numbers."""
        return self.model._core.names(self.numbers.tolist())

    @cached_property
    def policy(self) -> Policy:
        """The controller's best actions, for a query without a horizon. The first use solves again."""
        lower, upper = self.model._core.policy(self.request)
        return Policy(dict(lower), dict(upper))

    def __getitem__(self, state: str) -> tuple[Any, Any]:
        """The lower and upper value of the state with this name."""
        place = self._places[state]
        return self.lower[place], self.upper[place]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.states)}

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with the columns `lower` and `upper`, indexed by state."""
        import pandas

        return pandas.DataFrame(
            {"lower": self.lower, "upper": self.upper}, index=pandas.Index(self.states, name="state")
        )


def as_array(values: NDArray[np.float64] | list[str], exact: bool) -> NDArray[Any]:
    if not isinstance(values, list):
        return values
    return np.array([_number(text, exact) for text in values], dtype=object)


def _number(text: str, exact: bool) -> Decimal | Fraction | float:
    if not exact:
        return Decimal(text)
    # `Decimal` reads whole numbers of any length, and `int` does not.
    numerator, _, denominator = text.partition("/")
    return float("inf") if text == "inf" else Fraction(int(Decimal(numerator)), int(Decimal(denominator or 1)))
