"""Give each solution the lines of its chapter that it needs in order to run alone."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docutils import nodes
from sphinx.application import Sphinx

from bookext import source
from bookext.statements import Exercise, Fold
from mlbook.exercises import scripts
from mlbook.exercises.statements import names_in

TITLE = "To run this solution on its own, first run these lines"


class Cell(NamedTuple):
    """A code cell, and the label of the exercise that it solves, if any."""

    code: str
    hidden: bool
    solves: str


def cells(page: Path) -> Iterator[Cell]:
    """Yield a page's code cells. A solution lasts until an exercise or a heading."""
    exercise = solves = ""
    for block in source.read(page):
        if block.kind in ("exercise", "heading"):
            exercise, solves = block.options.get("label", ""), ""
        elif block.kind == "solution":
            solves = exercise
        elif block.kind == "code-cell":
            yield Cell(block.body, "remove-" in block.options.get("tags", ""), solves)


def prerequisites(earlier: list[str], later: list[str]) -> str:
    """Return the lines of the earlier cells on which the later ones depend."""
    text = "\n".join(earlier)
    before, own = ast.parse(text).body, ast.parse("\n".join(later)).body
    defined = [s.name for s in own if isinstance(s, ast.FunctionDef)]
    kept = scripts.needed(before, defined, then=own)
    imports = [s for s in kept if isinstance(s, ast.Import | ast.ImportFrom)]
    lines = text.split("\n")

    def written(statement: ast.stmt) -> str:
        parts = [statement, *getattr(statement, "decorator_list", [])]
        own = lines[min(part.lineno for part in parts) - 1 : statement.end_lineno]
        gap = "\n" * isinstance(statement, ast.FunctionDef | ast.ClassDef)
        return gap + "\n".join(own) + gap

    used = {
        name
        for line in map(names_in, [*kept, *own])
        for name in line.reads | line.reads_when_called
    }
    for line in imports:
        line.names = [
            alias
            for alias in line.names
            if (alias.asname or alias.name).partition(".")[0] in {*used, "*"}
        ]
    groups = [
        "\n".join(dict.fromkeys(ast.unparse(s) for s in imports if s.names)),
        "\n".join(written(s) for s in kept if s not in imports).strip(),
    ]
    return "\n\n".join(filter(None, groups))


def solutions(page: Path) -> dict[str, tuple[str, list[str]]]:
    """Return the set-up and the shown cells of each solution that has code."""
    found, every = {}, list(cells(page))
    for label in dict.fromkeys(cell.solves for cell in every if cell.solves):
        start = [cell.solves for cell in every].index(label)
        own = [cell.code for cell in every if cell.solves == label and not cell.hidden]
        if own:
            found[label] = prerequisites([c.code for c in every[:start]], own), own
    return found


def add_set_up(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Put a fold before a solution's first cell, on the site, where it is copied."""
    if app.builder.name != "html" or not any(doctree.findall(Exercise)):
        return
    found, label = solutions(Path(app.env.doc2path(docname))), ""
    for node in list(doctree.findall(nodes.Element)):
        if isinstance(node, Exercise):
            label = node["label"]
        solving = "cell_index" in node and isinstance(node.parent, Fold)
        if solving and (code := found.pop(label, [""])[0]):
            block = nodes.literal_block(code, code, language="python")
            fold = Fold("", block, classes=["set-up"], title=TITLE)
            node.parent.insert(node.parent.index(node), fold)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", add_set_up, priority=650)  # after the notebooks
