"""The book keeps its guarantees, and each rule catches a page that breaks it."""

import ast
import re

import pytest

from bookext import audit, layout, source
from bookext.checks import book_checks, find_checks
from bookext.evaluation import STEP, run_page
from bookext.freshness import fingerprint
from bookext.listings import locate
from bookext.macros import expand

PAGES = [layout.ROOT / "index.md", *sorted(layout.ROOT.glob("chapters/*.md"))]


def blocks_of(*kinds):
    return [
        block for path in PAGES for block in source.read(path) if block.kind in kinds
    ]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_every_page_keeps_the_rules(path):
    is_chapter = path.stem in layout.chapters()
    assert not list(
        audit.complaints(source.read(path), book_checks(), layout.scripts(), is_chapter)
    )


def test_every_check_has_its_theorem():
    assert set(book_checks()) == {b.options["label"] for b in blocks_of(*audit.RESULTS)}


def test_every_script_has_its_figure_and_a_name_of_its_own():
    assert set(layout.scripts()) == {b.argument for b in blocks_of("gallery-figure")}
    assert len(layout.scripts()) == len(list(layout.ROOT.glob("gallery/*/*.py")))


def test_every_listing_is_shipped_code_that_fits_on_a_screen():
    for block in blocks_of("listing"):
        path, text = locate(block.argument)
        assert path.is_relative_to(layout.ROOT / "mlbook")
        assert len(re.sub(r'""".*?"""', "", text, flags=re.S).splitlines()) <= 50, (
            block.argument
        )
    with pytest.raises(LookupError, match="does not define gone"):
        locate("mlbook.core.validation.gone")


EXERCISE = """
```{{exercise}} Title
:label: ex-{n}
:kind: {kind}
Do it.
```
```{{hint}}
Think.
```
```{{solution}}
```
```{{code-cell}} python
answer = {n}
```
"""
SOUND = """# A chapter
In 2018 the rate was {eval}`f"{rate:.1%}"` at $\\lambda = 0.1$, as in Table 3.2.
```{theorem} Title
:label: thm-a
Statement.
```
```{proof}
Because.
```
```{gallery-figure} fig-a
:alt: Dots.

A caption.
```
""" + "".join(EXERCISE.format(n=n, kind=kind) for n, kind in enumerate(2 * audit.KINDS))


def complaints(text):
    page = list(source.blocks(text))
    return [words for _, words in audit.complaints(page, {"thm-a"}, {"fig-a"}, True)]


@pytest.mark.parametrize(
    ("sound", "broken", "complaint"),
    [
        ("```{proof}\nBecause.\n```", "", "thm-a has no proof"),
        ("Because.", "", "thm-a has no proof"),
        ("```{proof}", "## Elsewhere\n```{proof}", "thm-a has no proof"),
        ("thm-a", "thm-b", "thm-b has no test"),
        ("fig-a", "fig-b", "fig-b has no gallery script"),
        (":alt: Dots.", "", "no alt text"),
        ("A caption.", "", "no caption"),
        ("In 2018", "![dots](dots.png)", "draw in a gallery script"),
        ("answer = 0", "import matplotlib", "draw in a gallery script"),
        ('{eval}`f"{rate:.1%}"`', "84%", "84% is typed"),
        ("A caption.", "It is 0.92 here.", "0.92 is typed"),
        ("Statement.", "For 5,434 rows.", "5,434 is typed"),
        ("```{theorem}", "```python\nx = 1\n```\n```{theorem}", "never runs"),
        ("{proof}", "{proof} by `code`", "needs ~~~"),
        ("```{hint}\nThink.\n```", "", "no hint"),
        ("```{solution}\n```", "", "no solution"),
        ("```{code-cell} python\nanswer = 1\n```", "Words.", "runs no code"),
        (EXERCISE.format(n=0, kind="prove"), "", "needs 6 exercises"),
        ("investigate", "prove", "kind investigate"),
    ],
)
def test_a_broken_page_is_caught(sound, broken, complaint):
    assert complaints(SOUND) == []
    assert any(complaint in words for words in complaints(SOUND.replace(sound, broken)))


def test_only_a_mark_on_a_test_counts_as_a_check(tmp_path):
    (tmp_path / "test_a.py").write_text(
        '@pytest.mark.checks("thm-a", "thm-b")\ndef test_it(): ...\n'
        '# @pytest.mark.checks("thm-c")\n'
        '@pytest.mark.checks("thm-d")\ndef helper(): ...\n'
    )
    found = [("test_a", "test_it")]
    assert find_checks(tmp_path) == {"thm-a": found, "thm-b": found}


@pytest.mark.parametrize(
    "name", ["mlbook/models/a.py", "data/a.csv", "requirements.lock"]
)
def test_the_fingerprint_follows_code_data_and_versions_but_not_prose(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("1")
    before = fingerprint(tmp_path)
    (tmp_path / "index.md").write_text("words")
    assert fingerprint(tmp_path) == before
    (tmp_path / name).write_text("2")
    assert fingerprint(tmp_path) != before


def test_macros_are_written_out_for_notebooks():
    assert expand(r"\norm{A^\T \abs x}^2 \\R \Rightarrow") == (
        r"\lVert {A^\mathsf{T} \lvert x \rvert } \rVert ^2 \\R \Rightarrow"
    )


def cell(code):
    return f"```{{code-cell}} python\n{code}\n```\n"


def run(text):
    return run_page(layout.page("a_page"), text)


def test_a_value_is_taken_at_its_place_between_the_cells():
    text = cell("n = 1") + "{eval}`n` {eval}``f'{n\n  + 1}%'``\n" + cell("n = 5")
    assert run(text + "{eval}`n`")["values"] == ["1", "2%", "5"]


def test_a_cell_shows_what_it_prints_and_its_last_value():
    table = "import pandas as pd\nprint('a')\npd.DataFrame({'b': [1]})"
    (printed, shown), silent = run(cell(table) + cell("1 + 1;"))["outputs"]
    assert printed["text"] == "a\n"
    assert "<th>b</th>" in shown["data"]["text/html"]
    assert silent == []


@pytest.mark.parametrize(
    ("step", "line", "words"),
    [
        (cell(":tags: [remove-cell]\nassert 1 > 2"), 6, "line 6"),
        (cell("import sys\nsys.stderr.write('beware')"), 5, "beware"),
        (cell("def ("), 5, "SyntaxError"),
        ("{eval}`gone`", 4, "'gone' is not defined"),
    ],
)
def test_a_fault_in_a_pages_code_is_reported_with_its_line(step, line, words):
    ((where, report),) = run(cell("n = 1") + step)["faults"]
    assert where == line
    assert words in report


def test_a_page_goes_on_past_a_false_claim_but_not_past_an_error():
    found = run(cell("assert 1 > 2") + cell("3") + cell("1 / 0") + cell("assert 3 > 4"))
    assert [line for line, _ in found["faults"]] == [2, 8]
    assert [len(shown) for shown in found["outputs"]] == [0, 1]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_the_cells_that_run_are_those_that_markdown_sees(path):
    steps = STEP.finditer(path.read_text(encoding="utf-8"))
    assert [s["code"].strip("\n") for s in steps if not s["expression"]] == [
        block.body for block in source.read(path) if block.kind == "code-cell"
    ]


FLOORS = [
    "core",
    "linalg features metrics datasets",
    "losses penalties risk",
    "optimize",
    "fitting",
    "models",
    "studies exercises plotting",
]


def test_imports_point_down():
    floor = {name: n for n, names in enumerate(FLOORS) for name in names.split()}
    for path in set(layout.ROOT.glob("mlbook/**/*.py")) - {
        layout.ROOT / "mlbook/__init__.py"
    }:
        own = floor[path.relative_to(layout.ROOT).parts[1].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mlbook."):
                assert floor[node.module.split(".")[1]] <= own, (
                    f"{path.name}: {node.module}"
                )
