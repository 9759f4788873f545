"""Find the global names that a statement of a script reads and binds."""

import __future__

import ast
import dis
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType


@dataclass(frozen=True)
class Names:
    """The global names that one statement touches."""

    reads: set[str]
    reads_when_called: set[str]  # by the functions that it defines
    binds: set[str]


def compiled(statement: ast.stmt, file: str = "<script>") -> CodeType:
    """Compile one statement. Its annotations are never evaluated."""
    lazy = __future__.annotations.compiler_flag
    return compile(ast.Module([statement], []), file, "exec", lazy)


def _inner_reads(code: CodeType) -> Iterator[str]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            for step in dis.get_instructions(inner):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield step.argval
            yield from _inner_reads(inner)


def names_in(statement: ast.stmt) -> Names:
    """Return the global names that a top-level statement reads and binds."""
    code = compiled(statement)
    reads: set[str] = set()
    binds: set[str] = set()
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_NAME" and step.argval not in binds:
            reads.add(step.argval)
        elif step.opname == "STORE_NAME":
            binds.add(step.argval)
    later = set(_inner_reads(code))
    if not isinstance(statement, ast.FunctionDef):
        reads |= later - binds
    return Names(reads, later, binds)
