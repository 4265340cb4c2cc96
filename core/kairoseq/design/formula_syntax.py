"""Reading a formula without evaluating it.

Columns and function calls are read here and replaced by `x0`, `x1`, …, so that formulaic, which
expands the operators and builds the rows, never sees a character of the user's names.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from kairoseq.design.scanner import Scanner
from kairoseq.errors import suggestion

FUNCTIONS = (
    *("C", "factor", "I", "log", "log2", "log10", "log1p", "sqrt"),
    *("scale", "center", "poly", "ns", "sin", "cos"),
)
WAVES = ("sin", "cos")
MOST_VARIABLES = 40  # counting each use
MOST_TERMS = 500
MOST_NESTED_CALLS = 4
HIGHEST_DEGREE = 20


@dataclass(frozen=True)
class Variable:
    column: str
    # Innermost first: a function, and its degree, its power or, for a wave, its period.
    calls: tuple[tuple[str, float], ...] = ()

    def __str__(self) -> str:
        text = self.column
        for function, degree in self.calls:
            if function == "I" and degree > 1:
                text += f"^{degree}"
            elif function in ("poly", "ns"):
                text += f", {degree}"
            elif function in WAVES and degree != math.tau:
                text = f"2*pi*{text}/{degree:g}"
            text = f"{function}({text})"
        return text


@dataclass(frozen=True)
class ParsedFormula:
    variables: list[Variable]
    operators: str  # the formula, with `x0` for the first variable and so on
    written: int  # how many of the variables the text itself names
    scanner: Scanner


def parse_formula(text: str, columns: Sequence[str], also: Sequence[str]) -> ParsedFormula:
    """Read `text`, and add those columns of `also` that it does not use."""
    scanner = Scanner(text, "The formula")
    scanner.take("~")
    variables: list[Variable] = []
    pieces: list[str] = []
    while scanner.rest:
        if scanner.take(r"\*\*|\^"):
            pieces += ["**", scanner.expect(r"[123](?![\w.])", "a power of 1, 2 or 3")]
        elif piece := scanner.take(r"[-+*:/()]|[01](?![\w.])"):
            pieces.append(piece)
        elif scanner.rest.startswith("|"):
            scanner.fail("leave out terms such as (1 | subject); --subject takes care of them.")
        elif "~" in re.sub(r"`.*?`", "", scanner.rest):
            scanner.fail("leave out what stands before ~; the response is always expression.")
        else:
            variable = _variable(scanner, columns, MOST_NESTED_CALLS)
            variables += [variable] * (variable not in variables)
            pieces.append(f"x{variables.index(variable)}")
    _check_size(scanner, pieces)
    written = len(variables)
    for column in also:
        if all(variable.column != column for variable in variables):
            pieces += ["+", f"x{len(variables)}"]
            variables.append(Variable(column))
    return ParsedFormula(variables, " ".join(pieces), written, scanner)


def _variable(scanner: Scanner, columns: Sequence[str], depth: int) -> Variable:
    if call := scanner.take(r"[\w.]+\s*\("):
        function = call[:-1].strip()
        if function not in FUNCTIONS:
            scanner.fail(
                f"'{function}' is not an allowed function. {suggestion(function, FUNCTIONS)}"
            )
        if not depth:
            scanner.fail("its functions are nested too deeply.")
        if function in WAVES:
            variables, speed = _product(scanner, columns, depth - 1)
            if len(variables) != 1 or not 1e-12 < speed < 1e12:
                scanner.fail(f"write one column in {function}(), as in {function}(2*pi*time/24).")
            column, calls = variables[0].column, variables[0].calls
            return Variable(column, (*calls, (function, math.tau / speed)))
        inner = _variable(scanner, columns, depth - 1)
        degree = 1
        if function in ("poly", "ns"):
            scanner.expect(r",\s*(?:(?:df|degree)\s*=)?", f"a degree, as in {function}(time, 3),")
            degree = _degree(scanner)
        elif function == "I" and scanner.take(r"\*\*|\^"):
            degree = _degree(scanner)
        scanner.expect(r"\)", "')'")
        return Variable(inner.column, (*inner.calls, (function, degree)))
    name = scanner.take_quoted() or scanner.expect(r"[\w.]+", "a column, or one of + - * : / ^")
    matches = [name] if name in columns else [c for c in columns if c.casefold() == name.casefold()]
    if not matches:
        scanner.fail(
            f"'{name}' is not a column of the sample sheet. {suggestion(name, columns)} "
            "Put a name with spaces or symbols in `backticks`."
        )
    return Variable(matches[0])


def _product(scanner: Scanner, columns: Sequence[str], depth: int) -> tuple[list[Variable], float]:
    """The variables and the product of the numbers in `2*pi*time/24)`."""
    variables, total, operator = [], 1.0, "*"
    while operator != ")":
        inner: list[Variable] = []
        number = 1.0
        if depth and scanner.take(r"\("):
            inner, number = _product(scanner, columns, depth - 1)
        elif typed := scanner.take(r"(?:pi|\d+\.?\d*|\.\d+)(?![\w.])"):
            number = math.pi if typed.casefold() == "pi" else float(typed)
        else:
            inner = [_variable(scanner, columns, depth)]
        if operator == "/" and (inner or not number):
            scanner.fail("one can only divide by a number, and not by zero.")
        variables += inner
        total = total * number if operator == "*" else total / number
        operator = scanner.expect(r"[*/)]", "*, / or ')'")
    return variables, total


def _degree(scanner: Scanner) -> int:
    degree = int(scanner.expect(r"[0-9]{1,6}(?![\w.])", "a whole number"))
    if not 1 <= degree <= HIGHEST_DEGREE:
        scanner.fail(f"a degree must be from 1 to {HIGHEST_DEGREE}.")
    return degree


def _check_size(scanner: Scanner, pieces: list[str]) -> None:
    """Bound the work of expanding the operators before any of it is done."""
    if sum(piece not in "+-*:/()**" for piece in pieces) > MOST_VARIABLES or len(pieces) > 200:
        scanner.fail(f"it names more than the limit of {MOST_VARIABLES} variables.")
    if not pieces:
        scanner.fail("it is empty.")
    # For each open bracket: the terms of its finished summands, of the product so far, and of the
    # operand just read.
    levels = [[0, 1, 0]]
    for before, piece in zip(["+", *pieces], pieces, strict=False):
        level = levels[-1]
        if piece == "(":
            levels.append([0, 1, 0])
        elif piece == ")" and len(levels) > 1:
            done, product, last = levels.pop()
            levels[-1][2] = done + product * (last + 1) - 1
        elif piece in ("+", "-"):
            level[:] = level[0] + level[1] * (level[2] + 1) - 1, 1, 0
        elif piece in ("*", ":", "/"):
            level[1:] = level[1] * (level[2] + 1), 0
        elif piece != "**":
            level[2] = level[2] ** int(piece) if before == "**" else 1
        if any(done + product * (last + 1) > 4 * MOST_TERMS for done, product, last in levels):
            scanner.fail(f"it expands to more than the limit of {MOST_TERMS} terms.")
