"""What can go wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._result import Result

Found = tuple[str, str, str | None, int | None, int | None]


class Diagnostic(NamedTuple):
    """One mistake, with its place if it has one."""

    code: str
    message: str
    help: str | None
    line: int | None
    column: int | None


class ModelError(ValueError):
    """The model or the query is wrong."""

    def __init__(self, text: str, found: list[Found]) -> None:
        super().__init__(text, found)
        self.diagnostics = [Diagnostic(*fields) for fields in found]

    def __str__(self) -> str:
        return str(self.args[0])


class PrecisionError(ArithmeticError):
    """The precision was not reached. `result` has what is known, with its true error."""

    def __init__(self, reason: str, result: Result) -> None:
        super().__init__(reason, result)
        self.result = result

    def __str__(self) -> str:
        return f"`{self.result.query}` is proven only to an error of {self.result.error:.2g}: {self.args[0]}"
