"""The statements picked for a name give it the value that the whole script does."""

import ast

import pytest

from mlbook.exercises import scripts

# Each changes what `answer` reads, and none does so under that name.
CHANGES = {
    "loop": "for part in table.values():\n    part.append(1)",
    "comprehension": "sizes = {k: part.append(1) for k, part in table.items()}",
    "nested": "for t in [table]:\n    for k, p in enumerate(t.values()): p += [k]",
    "second name": "other = table\nother['c'] = [3]",
    "annotated name": "other: dict = table\nother.clear()",
    "part": "first = table['a']\nfirst += [1]",
    "held before": "part = []\ntable['c'] = part\npart.append(1)",
    "appended": "part = []\ntable['a'].append(part)\npart.append(1)",
    "swapped": "p, q = table['a'], []\np, q = q, p\nq.append(1)",
    "either": "part = table['a'] if table else []\npart.append(1)",
    "kept past a branch": "p = table['a']\nif not table:\n    p = []\np.append(1)",
    "deletion": "del table['a']",
    "function": "def fill():\n    table['c'] = [3]\nfill()",
    "function's loop": "def f():\n    for p in table.values(): p.append(1)\ndone = f()",
    "argument": "def fill(t):\n    t['c'] = [3]\ndone = fill(t=table)",
    "global": "def reset():\n    global table\n    table = {}\nreset()",
    "callee": "def f(): table.clear()\ndef g(n): return g(n - 1) if n else f()\ng(2)",
}
# These read the table, or change something else that once had to do with it.
HARMLESS = {
    "loop": "for part in table.values():\n    size = len(part)",
    "holder": "others = {'t': table}\nothers['u'] = 1\nothers |= {}",
    "module's function": "import numpy as np\nmore = np.append(table['a'], 1)",
    "pair": "first, other = table['a'], []\nother.append(1)",
    "copy": "other = table.copy()\nother['c'] = [3]",
    "name used again": "part = table['a']\npart = []\npart.append(1)",
    "local": "def f(t):\n    table = {}\n    table['c'] = len(t)\nsize = f(table)",
    "never called": "def fill():\n    table['c'] = [3]",
}


def script(middle):
    text = f"table = {{'a': [0], 'b': []}}\n{middle}\ndef answer(): return table"
    return ast.parse(text).body


def answer(statements):
    scope = {}
    assert scripts.run(statements, scope, "script") == []
    return scope["answer"]()


@pytest.mark.parametrize("middle", CHANGES.values(), ids=CHANGES)
def test_a_change_under_another_name_is_needed(middle):
    whole = script(middle)
    assert answer(whole) != answer(script(""))
    assert answer(scripts.needed(whole, ["answer"])) == answer(whole)


@pytest.mark.parametrize("middle", HARMLESS.values(), ids=HARMLESS)
def test_what_changes_nothing_is_left_out(middle):
    whole = script(middle)
    assert scripts.needed(whole, ["answer"]) == [whole[0], whole[-1]]


def test_a_change_to_a_module_is_needed():
    whole = ast.parse("import sys\nsys.path.insert(0, 'a')\nn = len(sys.path)").body
    assert scripts.needed(whole, ["sys"]) == whole[:2]
