"""`Perceptron` against the plain loop, on hard columns, and when it cannot stop."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from mlbook import Perceptron
from mlbook.core.seeding import shuffles
from mlbook.models import perceptron
from mlbook.models.separability import is_separable, separating_plane
from mlbook.studies.perceptron import quadrants, with_margin


@pytest.mark.parametrize(("N", "d"), [(300, 4), (45, 400)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_estimator_is_the_plain_loop(N, d):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-3, 4, (N, d)), rng.choice([-1, 1], N)
    model = Perceptron(random_state=5, max_epochs=4, keep_best=False).fit(X, y)
    theta, mistakes, orders = np.zeros(d + 1), 0, shuffles(N, np.random.default_rng(5))
    for j in np.concatenate([next(orders).copy() for _ in range(4)]):
        if y[j] * (theta @ [*X[j], 1]) <= 0:
            theta += y[j] * np.append(X[j], 1)
            mistakes += 1
    assert_array_equal([*model.coef_, model.intercept_], theta)
    assert model.n_mistakes_ == mistakes == model.result_.trace.value.sum()


HARD = {
    "scales": lambda X: X * [1e12, 1e-12, 1],
    "huge": lambda X: X * 1e200,
    "tiny": lambda X: X * 1e-200,
    "offset": lambda X: X + np.array([1.7e9, -300, 0]),
    "redundant": lambda X: np.column_stack([X, X + 273.15, np.full(len(X), 1013.3)]),
}


@pytest.mark.parametrize("kind", HARD)
def test_hard_columns_are_separated(kind):
    X, y = with_margin(90, 3, 0.05)
    X = HARD[kind](X)
    for intercept in [True] if kind == "offset" else [True, False]:
        assert Perceptron(intercept, random_state=0).fit(X, y).score(X, y) == 1
        w, w_0 = separating_plane(X, y, intercept)
        assert (y * (X @ w + w_0)).min() > 0
        assert intercept or w_0 == 0
    assert not is_separable(X, np.resize([-1, 1], 90))


def test_touching_is_not_separated_but_a_thin_gap_is():
    assert not is_separable([[0], [1], [1], [2]], [0, 0, 1, 1])
    assert not is_separable([[5], [5], [5]], [0, 1, 1])
    assert not is_separable([[0], [1]], [0, 1], fit_intercept=False)
    assert is_separable([[0], [1], [1 + 1e-6], [2]], [0, 0, 1, 1])
    assert is_separable([[1], [2], [3], [4], [1e13]], [0, 0, 1, 1, 1])


@pytest.mark.parametrize("dust", [1e-6, 1e-9, 1e-17, 1e-320])
def test_a_column_that_is_mostly_almost_zero_hides_nothing(dust):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    X[:, 0] = (rng.random(200) < 0.3) + dust * X[:, 0]
    assert is_separable(X, X.sum(axis=1) > 0)
    assert not is_separable(X, X[:, 1] * X[:, 2] > 0)


def test_one_row_in_a_tall_table_decides():
    X, y = with_margin(20_000, 4, 0.001)
    w, w_0 = separating_plane(X, y)
    assert (y * (X @ w + w_0)).min() > 0
    X[7], y[7] = X[y > 0].mean(axis=0), -1
    assert not is_separable(X, y)
    rare = np.arange(20_000) == np.linalg.norm(X, axis=1).argmax()
    assert is_separable(X, rare)


def test_each_ending_is_named():
    X, y = with_margin(200, 3, 0.002)
    patient = Perceptron(random_state=0).fit(X, y)
    assert (patient.stop_reason_, patient.score(X, y)) == ("separated", 1)
    with pytest.warns(ConvergenceWarning, match="does not show"):
        assert Perceptron(True, 0, max_epochs=1).fit(X, y).stop_reason_ == "max_epochs"
    with pytest.warns(ConvergenceWarning, match="not separable"):
        assert Perceptron().fit(*quadrants()).stop_reason_ == "inseparable"


def test_a_separable_run_goes_on_past_the_linear_program():
    X, y = [[-1], [0.5], [0.502], [1]], [0, 0, 1, 1]
    model = Perceptron(random_state=0).fit(X, y)
    assert model.n_epochs_ > 100
    assert model.score(X, y) == 1


@pytest.mark.integration
@pytest.mark.parametrize("x", [(-1, 0.37, 0.3700001, 1), (*range(30), 1e13)])
def test_a_margin_too_narrow_for_the_budget_is_reported_and_still_separated(x):
    X, y = np.reshape(x, (-1, 1)), np.arange(len(x)) >= len(x) // 2
    with pytest.warns(ConvergenceWarning, match="are separable, but"):
        model = Perceptron(random_state=0).fit(X, y)
    assert (model.stop_reason_, model.score(X, y)) == ("narrow_margin", 1)


def test_bad_settings_are_named():
    with pytest.raises(TypeError, match="fit_intercept"):
        Perceptron("no").fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="max_epochs"):
        Perceptron(max_epochs=0).fit([[0], [1]], [0, 1])


def noisy(seed, N=300, d=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, d))
    return X, X[:, 0] + rng.normal(size=N) > 1.2


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(4))
def test_the_pocket_beats_every_epoch_and_the_commoner_label(seed):
    X, y = noisy(seed)
    plain = [Perceptron(True, 0, n, keep_best=False).fit(X, y) for n in range(1, 9)]
    theta = np.mean([model.result_.theta for model in plain], axis=0)
    mean = np.mean((X @ theta[:3] + theta[3] > 0) == y)
    rivals = [mean, 1 - y.mean(), *(model.score(X, y) for model in plain)]
    assert Perceptron(True, 0, 8).fit(X, y).score(X, y) == pytest.approx(max(rivals))
    for labels in (y, ~y):
        useless = Perceptron(random_state=0).fit(X[:, 1:], labels)
        assert useless.score(X[:, 1:], labels) >= 1 - y.mean() - 1e-12
    assert Perceptron(False, 0).fit(X, y).intercept_ == 0


def test_a_large_table_is_run_for_as_long_as_its_mistakes_fall(monkeypatch):
    monkeypatch.setattr(perceptron, "DECIDABLE", 10)
    monkeypatch.setattr(perceptron, "separating_plane", None)
    with pytest.warns(ConvergenceWarning, match="does not show") as caught:
        model = Perceptron(random_state=0).fit(*noisy(0, 2000, 20))
    assert (model.n_epochs_, model.result_.status) == (4, "budget used up")
    assert caught[0].filename == __file__
    model = Perceptron(random_state=0).fit(*with_margin(3000, 20, 0.01))
    assert model.n_epochs_ > 8
    assert model.result_.converged


@pytest.mark.parametrize("one", [0.0, 1.0])
def test_the_interpreted_epoch_on_paper(one):
    X, y, theta = np.array([[-3.0], [1], [2]]), np.array([-1.0, -1, 1]), np.zeros(2)
    assert perceptron.perceptron_epoch.__wrapped__(theta, X, y, [0, 1, 2], one) == 2
    assert theta.tolist() == [2, -2 * one]


@pytest.mark.parametrize(
    ("scale", "shift", "intercept", "units"),
    [
        (19, 0, True, None),
        (21, 0, True, (0, 21)),
        (1 / 19, 0, True, None),
        (1 / 21, 0, True, (0, 1 / 21)),
        (1, 19, True, None),
        (1, 21, True, (21, 1)),
        (15, 20, False, (0, 25)),
        (0, 30, True, (30, np.inf)),
    ],
)
def test_columns_are_rescaled_past_a_disparity_of_twenty(
    scale, shift, intercept, units
):
    got = perceptron.working_units(scale * np.array([[1.0], [-1]]) + shift, intercept)
    assert (got and tuple(np.ravel(got))) == (units and pytest.approx(units))


class Scripted:
    """A run whose mistakes in epoch `k` are `made(k)`."""

    def __init__(self, made, N):
        self.made, self.mistakes, self.y, self.one = made, [], np.ones(N), 1.0

    def go_on(self, epochs):
        done = len(self.mistakes)
        self.mistakes += map(self.made, range(done + 1, done + epochs + 1))
        return False


@pytest.mark.parametrize(
    ("N", "before", "after"), [(10, 100, 50_000), (50_000, 20, 200), (500_000, 5, 100)]
)
def test_the_budgets_before_and_after_the_linear_program(N, before, after, monkeypatch):
    for plane, epochs in ((None, before), ("found", before + after)):
        monkeypatch.setattr(perceptron, "separating_plane", lambda *_, p=plane: p)
        run = Scripted(int, N)
        assert perceptron.run_to_an_end(run, np.zeros((N, 1)))[1] == plane
        assert len(run.mistakes) == epochs


@pytest.mark.parametrize(
    ("made", "epochs"),
    [
        (lambda k: 101, 4),  # level, at over a tenth of the rows
        (lambda k: 99, 128),  # level, but low: it may be a thin gap
        (lambda k: 900 * 0.76 ** np.log2(k), 4),
        (lambda k: 900 * 0.74 ** np.log2(k), 16_384),  # falling, until the budget ends
    ],
)
def test_a_large_table_doubles_its_epochs_until_the_mistakes_level(made, epochs):
    run = Scripted(made, 1000)
    assert perceptron.run_to_an_end(run, np.zeros((1000, 501))) == ("max_epochs", None)
    assert len(run.mistakes) == epochs


def test_without_an_intercept_a_column_of_mean_zero_is_only_scaled():
    model = Perceptron(False, 0).fit([[-100.0], [100.0]], [0, 1])
    assert (model.rescaled_, model.coef_.tolist(), model.intercept_) == (
        True,
        [0.01],
        0,
    )


def test_a_positive_margin_is_no_mistake_however_small():
    theta, X = np.array([1e-9, 0]), np.array([[1.0], [0]])
    assert perceptron.perceptron_epoch.__wrapped__(theta, X, np.ones(2), [0, 1], 1) == 1
    assert theta.tolist() == [1e-9, 1]


def pocket_of(X, y, latest):
    run = perceptron.Run(np.array(X), np.array(y), 1.0, np.random.default_rng(0))
    run.latest.extend(np.array(latest))
    theta, done = run.best(pocket=True)
    return theta.tolist(), done


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_the_pocket_falls_back_on_the_label_that_is_commoner_by_one(sign):
    best = pocket_of(np.zeros((3, 2)), [sign, -sign, sign], [[5, 5, -sign]])
    assert best == ([0, 0, sign], False)


def test_of_epochs_that_tie_the_pocket_keeps_the_latest():
    latest = [[1.0, 0], [2, 0], [-9, 0]]
    assert pocket_of([[-1.0], [1]], [-1.0, 1], latest) == ([2, 0], True)


def test_a_run_that_separates_the_classes_pays_nothing_for_the_pocket(monkeypatch):
    monkeypatch.setattr(perceptron.Run, "best", None)
    X, y = with_margin(90, 3, 0.05)
    assert Perceptron(random_state=0).fit(X, y).score(X, y) == 1


def test_a_column_of_ones_is_no_reason_to_rescale():
    assert perceptron.working_units(np.array([[1.0, 1], [-1, 1]]), True) is None
