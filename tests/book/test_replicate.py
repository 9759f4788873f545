"""A replicate redraws everything seeded, and so exposes a finding of one seed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from bookext import replicate

DRAWS = {
    "generator": lambda: np.random.default_rng(0).permutation(20),
    "list of seeds": lambda: np.random.default_rng([0, 7]).permutation(20),
    "folds": lambda: next(KFold(2, shuffle=True, random_state=0).split(range(40)))[0],
    "sample": lambda: pd.Series(range(20)).sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_each_replicate_has_draws_of_its_own(draw):
    seen = []
    for number in (0, 1, 2, 1):
        with replicate.other_seeds(number):
            seen.append(tuple(draw()))
    assert seen[0] == tuple(draw())
    assert seen[1] == seen[3]
    assert len(set(seen)) == 3


def test_a_finding_of_one_seed_fails_unless_it_is_marked_as_picked(tmp_path):
    first = np.random.default_rng(0).random()
    claim = f"import numpy as np\nassert np.random.default_rng(0).random() == {first}"
    page = tmp_path / "page.md"
    page.write_text(
        f"```{{code-cell}} python\n:tags: [picked]\n{claim}\n```\n"
        f"```{{code-cell}} python\n{claim}\n```\n"
    )
    assert replicate.rerun(page, 0)["faults"] == []
    ((line, report),) = replicate.rerun(page, 1)["faults"]
    assert line == 7
    assert 'page.md", line 8' in report
