"""Expressions over the columns of a table, such as `quantile(wounded + 2 * dead, 0.99)`.

The text is parsed to a syntax tree, and only the operators and functions listed here are applied. It is never
executed as Python.
"""

import ast
import itertools
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest

MAX_LENGTH = 400
NO_LABEL = "(none)"
Kind = Literal["number", "condition", "text", "unknown"]
"""A column is of an unknown kind until some run has data in it."""
_ANY, _YES_OR_NO = (-math.inf, math.inf), (0.0, 1.0)
_ARITHMETIC: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, Any] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_FUNCTIONS: dict[str, Any] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "log": np.log,
    "min": np.minimum,
    "max": np.maximum,
    "missing": np.isnan,
}
_EXTREME_AT_CORNERS = (np.add, np.subtract, np.multiply, np.minimum, np.maximum, np.negative, np.positive)
_STATISTICS = {"mean": 1, "median": 1, "quantile": 2}


@dataclass(frozen=True)
class Term:
    """A parsed expression: the function that computes it for each row, the columns that it `needs`, and its
    `bounds`.
    """

    compute: Callable[[Any], Any]
    kind: Kind = "number"
    bounds: tuple[float, float] = _ANY
    needs: tuple[str, ...] = ()
    unit: str = ""
    words: tuple[tuple[str, str], ...] = ()
    """Each text column that is compared with a word, and that word."""

    @classmethod
    def column(cls, name: str, kind: Kind, bounds: tuple[float, float] = _ANY, unit: str = "") -> "Term":
        """Make the term that reads one column of a data frame."""

        def read(table: Any) -> Any:
            if kind == "text" or (kind == "unknown" and str in map(type, table[name])):
                return table[name].astype(object).to_numpy(na_value="")
            return table[name].to_numpy(float, na_value=np.nan)

        return cls(read, kind, _YES_OR_NO if kind == "condition" else bounds, (name,), unit)

    def values(self, table: Any) -> NDArray[np.float64]:
        """Evaluate the expression for each row. A value that is not finite becomes NaN, which means no data."""
        with np.errstate(all="ignore"):
            found = np.asarray(self.compute(table), float)
        return np.where(np.isfinite(found), found, np.nan)

    def labels(self, table: Any) -> NDArray[Any]:
        """Evaluate the expression as labels of groups: text, true or false, or numbers, with `NO_LABEL` for no data."""
        if self.kind == "text":
            return np.where((texts := self.compute(table)) == "", NO_LABEL, texts)
        distinct, places = np.unique(self.values(table), return_inverse=True)
        kind = bool if self.kind == "condition" else lambda value: int(value) if value % 1 == 0 else value
        return np.array([NO_LABEL if np.isnan(one) else kind(one) for one in distinct.tolist()], object)[
            places
        ]

    def equal_to(self, label: Any) -> "Term":
        """Make the condition that holds for one of `labels`."""
        return Term(lambda table: self.labels(table) == label, "condition", _YES_OR_NO, self.needs)


def parse(text: str, columns: Mapping[str, Term]) -> tuple[Term, float | None]:
    """Parse an expression. Return its term, and the level of the quantile that it asks for, or None for a mean."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The expression {brief(text)} is longer than the limit of {MAX_LENGTH} characters.")
    parser = _Parser(" ".join(text.encode(errors="replace").decode().splitlines()), columns)
    try:
        with warnings.catch_warnings(action="ignore"):
            return parser.statistic(ast.parse(parser.text, mode="eval").body)
    except SyntaxError as error:
        hint = " To compare, write ==." if parser.text[(error.offset or 1) - 1 :].startswith("=") else ""
        place = f"at character {error.offset}" if error.offset else "at its end"
        raise InputError(
            f"The expression {brief(text, 100)} cannot be read {place}: {error.msg}.{hint}"
        ) from None
    except (RecursionError, MemoryError):
        raise InputError(f"The expression {brief(text)} is nested too deeply.") from None


@dataclass(frozen=True)
class _Parser:
    text: str
    columns: Mapping[str, Term]

    def refuse(self, node: ast.expr, cause: str) -> NoReturn:
        place = len(self.text.encode()[: node.col_offset].decode()) + 1
        raise InputError(f"In {brief(self.text, 100)}, at character {place}: {cause}")

    def statistic(self, node: ast.expr) -> tuple[Term, float | None]:
        level = None
        match node:
            case ast.Call(ast.Name(name), arguments, []) if name in _STATISTICS:
                self.count(node, name, arguments, _STATISTICS[name])
                node, level = arguments[0], 0.5 if name == "median" else None
                match arguments[1:]:
                    case [ast.Constant(float(given))] if 0 < given < 1:
                        level = given
                    case [other]:
                        self.refuse(other, "a quantile's level is a number between 0 and 1, such as 0.99.")
        term = self.number(node)
        if not term.needs:
            self.refuse(node, "it names no column of the runs.")
        return term, level

    def count(self, node: ast.expr, name: str, arguments: Sequence[ast.expr], wanted: int) -> None:
        if len(arguments) != wanted:
            self.refuse(node, f"{name} takes {wanted} argument{'s' * (wanted > 1)}, not {len(arguments)}.")

    def number(self, node: ast.expr) -> Term:
        if (term := self.term(node)).kind == "text":
            self.refuse(node, f"{ast.unparse(node)} is text, which can only be compared with == or !=.")
        return term

    def condition(self, node: ast.expr) -> Term:
        if (term := self.term(node)).kind not in ("condition", "unknown"):
            self.refuse(
                node, f"{ast.unparse(node)} is not a condition. Compare it with something, as in x > 0."
            )
        return term

    def term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(str(word)):
                return Term(lambda _: np.array(word, object), "text")
            case ast.Constant(int(value) | float(value)) if abs(value) < 1e300:
                return Term(lambda _: float(value), bounds=(float(value), float(value)))
            case ast.Name(name) if name in self.columns or name.lower() in self.columns:
                return self.columns[name if name in self.columns else name.lower()]
            case ast.Name("true" | "false" as word):
                return self.term(ast.Constant(word == "true"))
            case ast.Attribute() if (name := ast.unparse(node)) in self.columns:
                return self.columns[name]
            case ast.Name(name):
                self.refuse(node, f"the runs have no column {brief(name)}. {suggest(name, self.columns)}")
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return _applied(_ARITHMETIC[type(operator)], [self.number(left), self.number(right)])
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return _applied(
                    np.negative if isinstance(sign, ast.USub) else np.positive, [self.number(operand)]
                )
            case ast.UnaryOp(ast.Not(), operand):
                return _applied(lambda value: 1 - value, [self.condition(operand)], "condition")
            case ast.BoolOp(operator, operands):
                return _joined(
                    np.minimum if isinstance(operator, ast.And) else np.maximum,
                    [*map(self.condition, operands)],
                )
            case ast.Compare(first, operators, rest) if all(type(one) in _COMPARISONS for one in operators):
                pairs = zip(operators, itertools.pairwise([first, *rest]), strict=True)
                return _joined(np.minimum, [self.comparison(operator, *pair) for operator, pair in pairs])
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(node, name, arguments)
        return self.refuse(
            node,
            f"{brief(ast.get_source_segment(self.text, node))} is not allowed. Use columns, numbers, "
            f"+ - * / **, comparisons, and, or, not, and the functions {', '.join([*_FUNCTIONS, *_STATISTICS])}.",
        )

    def comparison(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> Term:
        read = self.term if isinstance(operator, ast.Eq | ast.NotEq) else self.number
        sides = [read(left), read(right)]
        if {side.kind for side in sides} - {"unknown"} > {"text"}:
            self.refuse(right, "text cannot be compared with a number.")
        found = _applied(_COMPARISONS[type(operator)], sides, "condition")
        words = [
            one.value for one in (left, right) if isinstance(one, ast.Constant) and isinstance(one.value, str)
        ]
        return replace(found, words=(*found.words, *itertools.product(found.needs, words)))

    def call(self, node: ast.expr, name: str, arguments: Sequence[ast.expr]) -> Term:
        if name in _STATISTICS:
            self.refuse(node, f"{name} is taken over all the runs, so it must enclose the whole expression.")
        if name not in _FUNCTIONS:
            self.refuse(
                node, f"there is no function {brief(name)}. {suggest(name, [*_FUNCTIONS, *_STATISTICS])}"
            )
        self.count(node, name, arguments, _FUNCTIONS[name].nin)
        return _applied(
            _FUNCTIONS[name], [*map(self.number, arguments)], "condition" if name == "missing" else "number"
        )


def restricted(term: Term, condition: Term) -> Term:
    """Make a term that has no data where a condition is false."""
    found = _applied(lambda value, holds: np.where(holds == 1, value, np.nan), [term, condition])
    return replace(found, kind=term.kind, bounds=term.bounds, unit=term.unit)


def _joined(function: Any, conditions: Sequence[Term]) -> Term:
    return reduce(lambda left, right: _applied(function, [left, right], "condition"), conditions)


def _applied(function: Any, terms: Sequence[Term], kind: Kind = "number") -> Term:
    """Combine terms with a NumPy function, and derive the bounds of the result by interval arithmetic."""
    needs = tuple(dict.fromkeys(name for term in terms for name in term.needs))
    words = tuple(pair for term in terms for pair in term.words)
    found = Term(
        lambda table: np.asarray(function(*[term.compute(table) for term in terms]), float),
        kind,
        needs=needs,
        words=words,
    )
    if kind == "condition":
        return replace(found, bounds=_YES_OR_NO)
    by_a_constant = function is np.divide and terms[1].bounds[0] == terms[1].bounds[1] != 0
    if function not in _EXTREME_AT_CORNERS and not by_a_constant:
        return replace(found, bounds=(0.0, math.inf)) if function in (np.abs, np.sqrt) else found
    with np.errstate(all="ignore"):
        corners = [float(function(*ends)) for ends in itertools.product(*(term.bounds for term in terms))]
    corners = [0.0 if math.isnan(corner) else corner for corner in corners]  # as of 0 times infinity
    return replace(found, bounds=(min(corners), max(corners)))
