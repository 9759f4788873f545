"""Run a page's code cells and `{eval}` expressions in order, as Jupyter would."""

import ast
import contextlib
import io
import re
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any, TypedDict

import pandas as pd
from IPython.core.formatters import DisplayFormatter

STEP = re.compile(
    r"^```\{code-cell\}[^\n]*\n(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<code>.*?)^```$"
    r"|\{eval\}(?P<ticks>`+)(?P<expression>.+?)(?P=ticks)",
    re.M | re.S,
)


# Given a step's match, this makes the context in which the step runs.
Setting = Callable[[re.Match[str]], contextlib.AbstractContextManager[Any]]


class Run(TypedDict):
    """What a page's code gave. A cell's error ends it, but for a failed assertion."""

    outputs: list[list[dict[str, Any]]]  # of each cell, in the notebook format
    values: list[str]  # of each expression
    faults: list[tuple[int, str]]  # each with its line in the page
    seconds: float


def _cell(code: ast.Module, page: Path, names: dict[str, Any]) -> Any:
    """Run a cell; return the value of its last line, if that is an expression."""
    last = code.body[-1] if code.body else None
    if not isinstance(last, ast.Expr):
        return exec(compile(code, page, "exec"), names)
    exec(compile(ast.Module(code.body[:-1], []), page, "exec"), names)
    return eval(compile(ast.Expression(last.value), page, "eval"), names)


def _outputs(printed: str, value: Any) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    if printed:
        found.append({"output_type": "stream", "name": "stdout", "text": printed})
    if value is not None:
        data, _ = DisplayFormatter().format(value)  # type: ignore[no-untyped-call]
        found.append({"output_type": "display_data", "data": data, "metadata": {}})
    return found


def _steps(page: Path, text: str, setting: Setting) -> Run:
    run = Run(outputs=[], values=[], faults=[], seconds=0)
    names = {"__name__": "__main__"}
    for step in STEP.finditer(text):
        above = text.count("\n", 0, step.start(step.lastgroup or 0))
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            contextlib.redirect_stderr(io.StringIO()) as warned,
            setting(step),
        ):
            try:
                if expression := step["expression"]:
                    one_line = re.sub(r"\n *", " ", expression).strip()
                    run["values"].append(str(eval(one_line, names)))
                else:
                    code = ast.parse("\n" * above + step["code"], page)
                    value = _cell(code, page, names)
                    silent = step["code"].rstrip().endswith(";")
                    shown = _outputs(printed.getvalue(), None if silent else value)
                    run["outputs"].append(shown)
            except Exception as error:
                run["faults"].append((above + 1, traceback.format_exc(limit=-4)))
                if expression:
                    run["values"].append("?")
                elif isinstance(error, AssertionError):
                    run["outputs"].append([])
                else:
                    break
        if warned.getvalue():
            run["faults"].append((above + 1, warned.getvalue()))
    return run


def run_page(page: Path, text: str, setting: Setting = contextlib.nullcontext) -> Run:
    """Run a page in an empty folder, with tables as wide as in a notebook."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        pd.option_context("display.max_columns", 20),
    ):
        start = process_time()
        run = _steps(page, text, setting)
    run["seconds"] = process_time() - start
    return run
