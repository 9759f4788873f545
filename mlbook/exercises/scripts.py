"""Pick out the statements of a script that some names depend on, and run them.

The grader runs only what an answer needs, so that a student's other experiments cannot
cost it its mark. The book prints beside each solution what it needs from its chapter.
"""

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from mlbook.exercises.changes import BRANCHING, Changes
from mlbook.exercises.statements import Names, compiled, names_in

_CODE = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef


def _with_callees(names: Iterable[str], script: list[Names]) -> set[str]:
    """Add the names that calling any of these would read."""
    found = set(names)
    while more := {
        name
        for line in script
        if line.binds & found
        for name in line.reads_when_called - found
    }:
        found |= more
    return found


def _is_star_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def _makes_generator(value: ast.expr) -> bool:
    if isinstance(value, ast.Tuple):
        return any(map(_makes_generator, value.elts))
    return isinstance(value, ast.Call) and ast.unparse(value.func).endswith("_rng")


def _solves(statement: ast.stmt) -> bool:
    return not isinstance(statement, _CODE) and any(
        isinstance(node, ast.Attribute)
        and node.attr == "solve"
        and not ast.unparse(node.value).endswith("linalg")
        for node in ast.walk(statement)
    )


def _built_with_cvxpy(pairs: list[tuple[ast.stmt, Names]]) -> set[str]:
    """The variables, expressions and constraints, to which a solve gives values."""
    found: set[str] = set()
    for statement, line in pairs:
        text = ast.unparse(statement)
        if "cvxpy" in text or (line.reads & found and "value" not in text):
            found |= line.binds
    return found


def needed(
    script: list[ast.stmt], names: Iterable[str] = (), then: Sequence[ast.stmt] = ()
) -> list[ast.stmt]:
    """Return the statements that `names` depend on, or that `then` does.

    A draw changes a random generator, so earlier draws from it are needed too, and
    solving a problem in CVXPY changes its variables.
    """
    pairs = [(statement, names_in(statement)) for statement in [*script, *then]]
    lines = [line for _, line in pairs]
    code, generators = set(), set()
    for statement, line in pairs:
        if isinstance(statement, _CODE):
            code |= line.binds
        elif isinstance(statement, ast.Assign) and _makes_generator(statement.value):
            generators |= line.binds
    unknowns = _built_with_cvxpy(pairs) - code
    changes = Changes()
    changed = {statement: changes.by(statement) for statement, _ in pairs}
    wanted, kept = _with_callees(names, lines), []
    for statement, line in reversed(pairs):
        reads = _with_callees(line.reads, lines)
        writes = line.binds | changed[statement] | (reads & generators)
        if unknowns and _solves(statement):
            writes |= unknowns
        if statement in then or writes & wanted or _is_star_import(statement):
            kept.append(statement)
            if not isinstance(statement, BRANCHING):
                wanted -= line.binds
            wanted |= reads
    return kept[len(then) :][::-1]


def run(
    script: list[ast.stmt], scope: dict[str, Any], file: str
) -> list[BaseException]:
    """Run each statement in `scope`, going on past errors, and return the errors."""
    errors = []
    for statement in script:
        try:
            exec(compiled(statement, file), scope)
        except BaseException as error:
            errors.append(error)
    return errors
