"""Proven lower and upper hitting times, probabilities and costs for imprecise Markov chains and MDPs.

>>> import imcc
>>> model = imcc.Model.from_intervals([[0, 0.1], [0, 0]], [[1, 0.25], [0, 0]], targets={"goal": [1]})
>>> model.solve("time to goal").upper.round(6).tolist()
[10.0, 0.0]
"""

from ._errors import Diagnostic, ModelError, PrecisionError
from ._model import Model, compile, load
from ._result import Policy, Result

__all__ = ["Diagnostic", "Model", "ModelError", "Policy", "PrecisionError", "Result", "compile", "load"]
