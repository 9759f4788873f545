"""Formulas against statsmodels, and what they refuse."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

import mlbook
from mlbook import Formula, LinearRegression, LogisticRegression, Ridge
from mlbook.models.formula.columns import as_categories

TEXT = "y ~ bs(x, df=5) + g + year * h"


@pytest.fixture
def table():
    rng, N = np.random.default_rng(0), 90
    x, g = rng.uniform(1, 5, N), rng.choice(["low", "mid", "high"], N)
    y = 9 + np.sin(x) + (g == "high") + rng.normal(size=N)
    year, h = rng.integers(2003, 2006, N), rng.choice(["a", "b"], N)
    columns = {"y": y, "x": x, "g": g, "year": year, "h": h}
    return pd.DataFrame(columns, index=rng.permutation(N) // 2)


def terms(text, table):
    return Formula(text).fit(table).summary().index[1:].tolist()


def test_the_whole_analysis_matches_statsmodels(table):
    model, peer = Formula(TEXT).fit(table), smf.ols(TEXT, table.reset_index()).fit()
    robust = model.summary(errors="robust")
    assert_allclose(np.sort(robust.std_error), np.sort(peer.HC3_se), rtol=1e-5)
    want = peer.get_prediction(table.head()).conf_int(obs=True)
    assert_allclose(model.predict_interval(table.head().drop(columns="y")), want)
    for term, rest in (
        ("g", "bs(x, df=5) + year * h"),
        ("x", "g + year * h"),
        ("bs(x,df=5)", "g + year * h"),
        ("h:year", "bs(x, df=5) + g + year + h"),
        (["h", "year:h"], "bs(x, df=5) + g + year"),
    ):
        want = peer.compare_f_test(smf.ols(f"y ~ {rest}", table.reset_index()).fit())
        assert_allclose(model.test(term)[:3], want, rtol=1e-5)
    assert model.test("g[mid]").df == model.test("year").df == 1
    with pytest.raises(ValueError, match=r"no term 'G'.*'year:h'"):
        model.test("G")


def test_names_and_reference_levels(table):
    assert terms("y ~ g + log(x):h", table) == [
        "g[low]", "g[mid]", "log(x):h[a]", "log(x):h[b]"
    ]  # fmt: skip
    assert terms("y ~ C(g, reference='mid')", table) == ["g[high]", "g[low]"]
    assert terms("y ~ C(year, reference=2004)", table) == ["year[2003]", "year[2005]"]
    ranked = pd.Categorical(table.g, ["none", "low", "mid", "high"], ordered=True)
    model = Formula("y ~ g").fit(table.assign(g=ranked))
    means = table.groupby("g").y.mean()
    assert model.summary().index.tolist() == ["intercept", "g[mid]", "g[high]"]
    assert_allclose(model.model_.coef_, means[["mid", "high"]] - means["low"])
    assert_allclose(model.predict(table.head(1)), means[table.g.head(1)])
    assert_allclose(Formula("y ~ 0 + g").fit(table).summary().estimate, means)


def test_a_spline_continues_its_last_cubic(table):
    model = Formula("y ~ bs(x, df=5)").fit(table)
    inside, outside = np.linspace(4.5, 4.8, 4), np.array([5.5, 7.0])
    cubic = np.polyfit(inside, model.predict(pd.DataFrame({"x": inside})), 3)
    assert_allclose(
        model.predict(pd.DataFrame({"x": outside})), np.polyval(cubic, outside)
    )


@pytest.mark.parametrize(
    "name", ["1", "1 / 0", "it's", 'a"b', "class", "C", "intercept", "a.b", "{0}", "y "]
)
def test_a_name_is_only_a_name(table, name):
    want = Formula("y ~ scale(x) + I(x * x) + C(g)").fit(table).predict(table.head())
    odd = table.rename(columns={"x": name})
    model = Formula(f"y ~ scale(`{name}`) + I(`{name}` * `{name}`) + C(g)").fit(odd)
    assert_allclose(model.predict(odd.head()), want)
    shown = "intercept_2" if name == "intercept" else name
    assert terms("log(y) ~ . - g - year", odd) == [shown, "h[b]"]


@pytest.mark.parametrize("level", ["{1 / 0}", "__other__", "`", "z:z"])
def test_a_level_is_only_a_level(table, level):
    odd = table.replace({"g": {"mid": level}})
    model = Formula("y ~ g").fit(odd)
    assert_allclose(model.predict(odd), table.groupby("g").y.transform("mean"))
    assert model.test("g").df == 2


def test_every_type_of_column_gives_the_same_fit(table):
    text = "y ~ x + g + I(year**7) + year * h"
    want = Formula(text).fit(table.astype({"year": float})).predict(table)
    for other in (
        table.astype({"year": "int16", "g": object}),
        table.convert_dtypes(),
        table.assign(x=table.x.map(Decimal), h=table.h == "b"),
        pl.DataFrame(table.to_dict("list")),
    ):
        assert_allclose(Formula(text).fit(other).predict(other), want, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ yaer", "no column 'yaer'. Did you mean 'year'"),
        ("y ~ bs(yaer, df=4)", "no column 'yaer'"),
        ("yy ~ x", "no column 'yy'"),
        ("y ~ `x 2`", "no column 'x 2'"),
        ("y ~ gappy + x", "column 'gappy': in 3 of 90 rows"),
        ("gappy ~ x", "column 'gappy'"),
        ("y ~ log(x - 2)", r"missing.*log\(x - 2\)"),
        ("log(x - 2) ~ y", r"log\(x - 2\) contains missing"),
        ("y ~ C(g, levels=['low', 'mid'])", "'g' has the level 'high'"),
        ("y ~ C(g, reference='none')", "none"),
        ("y ~ day", "'day' holds neither"),
        ("y ~ log(g)", r"log\(g\)"),
        ("y ~ x +", "cannot be evaluated"),
        ("y + x ~ g", "one target"),
        ("y ~ x | g", "one target"),
        ("x + g", "no target"),
        ("y ~ x + x^2", r"I\(x \*\* 2\)"),
        ("y ~ x + C(x > 0)", "only one level"),
        ("y ~ 1", "no column but"),
        ("y ~ C(x):C(y):C(day):C(w):C(v)", "too large"),
    ],
)
def test_what_is_wrong_is_named(table, text, cause):
    gappy, day = np.r_[[np.nan] * 3, np.ones(87)], pd.date_range("2020", periods=90)
    with pytest.raises(ValueError, match=cause):
        Formula(text).fit(table.assign(gappy=gappy, day=day, w=table.x, v=table.y))


def test_new_rows_are_checked_against_the_fit(table):
    model = Formula("y ~ x + g + C(year)").fit(table)
    for rows, cause in (
        (table.assign(g="top"), "'g' has the level 'top'"),
        (table.assign(year=1999), "'year' has the level 1999"),
        (table.assign(x="big"), "'x' holds categories"),
        (table.assign(g=None), "missing values.*'g'"),
        (table.drop(columns="x"), "no column 'x'"),
        (table[["x", "x", "g", "year"]], "several columns called 'x'"),
    ):
        with pytest.raises(ValueError, match=cause):
            model.predict(rows)
    assert_array_equal(model.predict(table.iloc[:, ::-1]), model.predict(table))
    with pytest.raises(TypeError, match="named columns"):
        model.predict(table.to_numpy())
    with pytest.raises(NotFittedError):
        clone(model).predict(table)


def test_it_can_be_cross_validated_and_pickled(table):
    before, folds = table.copy(), KFold(3)
    want = cross_val_score(LinearRegression(), table[["x"]], np.log(table.y), cv=folds)
    model = Formula("log(y) ~ x")
    assert_allclose(cross_val_score(model, table, cv=folds), want)
    assert_allclose(
        cross_val_score(model, table, np.log(table.y), scoring="r2", cv=3), want
    )
    with pytest.raises(ValueError, match="y is not the left side"):
        model.fit(table, table.y)
    search = GridSearchCV(Formula("y ~ g", Ridge()), {"model__lam": [1e9, 1.0]})
    assert search.fit(table).best_params_ == {"model__lam": 1.0}
    loaded = pickle.loads(pickle.dumps(model := Formula(TEXT).fit(table)))
    assert_array_equal(loaded.predict(table.head()), model.predict(table.head()))
    assert_allclose(loaded.summary(errors="robust"), model.summary(errors="robust"))
    assert table.equals(before)


def test_a_classifier_keeps_its_labels_and_its_scorers(table):
    model, X = Formula("h ~ x + y", LogisticRegression()), table[["x", "y"]]
    assert_allclose(
        cross_val_score(model, X, table.h, scoring="roc_auc"),
        cross_val_score(LogisticRegression(), X, table.h, scoring="roc_auc"),
    )
    assert model.fit(table).classes_.tolist() == ["a", "b"]
    assert not hasattr(Formula("y ~ x"), "predict_proba")


def test_weights_exposures_and_other_models_are_passed_on(table):
    model = Formula("y ~ x", mlbook.PoissonRegression())
    more = {"sample_weight": table.year, "exposure": table.x}
    want = mlbook.PoissonRegression().fit(table[["x"]], table.y, **more)
    assert_allclose(
        model.fit(table, **more).predict(table, exposure=table.x),
        want.predict(table[["x"]], exposure=table.x),
    )
    for other, cause in (Ridge(), "penalty"), (mlbook.HuberRegression(), "no standard"):
        model = Formula("y ~ g", other).fit(table)
        with pytest.raises(ValueError, match=cause):
            model.test("g")
        with pytest.raises(ValueError, match="Conformal"):
            model.predict_interval(table)
    with pytest.raises(ValueError, match="intercept"):
        Formula("h ~ 0 + x", LogisticRegression()).fit(table)


def test_weights_reach_the_end_of_a_pipeline(table):
    steps, k = make_pipeline(mlbook.Standardizer(), LinearRegression()), table.x**2
    model = Formula("y ~ x + g", steps).fit(table, sample_weight=k)
    peer = smf.wls("y ~ x + g", table.reset_index(), weights=k.to_numpy()).fit()
    assert_allclose(model.predict(table), peer.fittedvalues)


def test_an_exposure_reaches_the_score_and_is_not_a_name(table):
    model = Formula("y ~ g", mlbook.PoissonRegression()).fit(table, exposure=table.x)
    totals = table.groupby("g")[["y", "x"]].transform("sum")
    errors = table.y - table.x * totals.y / totals.x
    expected = 1 - np.mean(errors**2) / table.y.var(ddof=0)
    assert model.score(table, exposure=table.x) == pytest.approx(expected)
    for option in "exposure", "sample_weight":
        with pytest.raises(TypeError, match=rf"{option} must .* table\['x'\]"):
            model.fit(table, **{option: "x"})


def test_the_positive_class_can_be_chosen(table):
    model = Formula('I(h == "a") ~ x', LogisticRegression()).fit(table)
    chance = model.predict_proba(table)[:, 1]
    assert chance.sum() == pytest.approx(np.sum(table.h == "a"))


def test_true_and_false_mean_the_same_when_held_as_objects(table):
    plain = table.assign(old=table.x > 3)
    model = Formula("y ~ old + g").fit(plain)
    objects = plain.astype({"old": object})
    assert_array_equal(model.predict(objects), model.predict(plain))
    assert Formula("y ~ old + g").fit(objects).summary().equals(model.summary())


def test_a_dot_is_every_column_but_the_target(table):
    table = table[["x", "y", "year"]]
    assert terms("y ~ .", table) == terms("scale(y) ~ x + .", table) == ["x", "year"]
    model = Formula("x + .").fit(table[["x", "year"]], table.y)
    assert model.design(table).columns.tolist() == ["x", "year"]


def test_the_first_row_with_a_gap_is_named_by_its_label():
    table = pd.DataFrame({"y": [1, 2, 3], "x": [0, None, None]}, index=list("abc"))
    with pytest.raises(ValueError, match=r"2 of 3 rows, the first labelled 'b'\. "):
        Formula("y ~ x").fit(table)


@pytest.mark.parametrize("gaps", [[], [None]])
@pytest.mark.parametrize("present", ["cab", "ab", "cb", "ca", "c"])
def test_only_the_levels_that_occur_are_kept_in_their_own_order(present, gaps):
    column = pd.Categorical([*sorted(present), *gaps], categories=list("cab"))
    assert as_categories(column).cat.categories.tolist() == list(present)


def test_levels_that_are_written_alike_are_refused():
    table = pd.DataFrame({"y": [1, 2, 3, 5], "g": [1, "1", "b", "b"]})
    with pytest.raises(ValueError, match="written alike"):
        Formula("y ~ g").fit(table)


@pytest.mark.parametrize("sign", [1, -1])
def test_large_whole_numbers_neither_merge_nor_wrap_round(sign):
    table = pd.DataFrame({"y": [1, 3, 6, 8], "k": sign * (2**53 + np.r_[0, 0, 1, 1])})
    assert_allclose(Formula("y ~ C(k)").fit(table).predict(table), [2, 2, 7, 7])
    table["k"] = sign * 2 ** np.arange(50, 54)
    squares = Formula("y ~ I(k * k)").fit(table).design(table).iloc[:, 0]
    assert_array_equal(squares, 4.0 ** np.arange(50, 54))


def test_a_date_is_refused_wherever_it_stands_in_a_term(table):
    table["day"] = pd.date_range("2020", periods=90)
    with pytest.raises(ValueError, match="'day' holds neither"):
        Formula("y ~ log(x):day").fit(table)


def test_a_formula_with_an_intercept_refuses_a_model_without(table):
    with pytest.raises(ValueError, match="disagree on whether there is an intercept"):
        Formula("y ~ x", LinearRegression(fit_intercept=False)).fit(table)


def test_the_score_counts_each_row_by_its_weight(table):
    model, k = Formula("y ~ x + g").fit(table), np.arange(90) % 4
    copies = table.iloc[np.arange(90).repeat(k)]
    assert model.score(table, sample_weight=k) == pytest.approx(model.score(copies))


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
def test_y_may_differ_from_the_left_side_only_by_rounding(table, unit):
    y = unit * table.y.to_numpy()
    model, table = Formula("y ~ x"), table.assign(y=y)
    assert model.fit(table, y * (1 + 1e-12)).score(table) == model.score(table, y)
    for other in y * 1.01, y[1:], y.astype(str):
        with pytest.raises(ValueError, match="y is not the left side"):
            model.fit(table, other)


def test_scikit_learn_is_told_that_text_is_welcome():
    tags = get_tags(Formula("y ~ g")).input_tags
    assert tags.string
    assert tags.categorical


def test_a_fit_with_no_residuals_can_be_pickled():
    table = pd.DataFrame({"y": [1, 1, 1, 1], "x": [-1, 1, -1, 1]})
    model = Formula("y ~ x", mlbook.PoissonRegression()).fit(table)
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(table), 1)
