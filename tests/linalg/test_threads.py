"""The limit on BLAS threads is lifted after a fit, and hinders no other thread."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from mlbook import LinearRegression
from mlbook.linalg import threads
from mlbook.linalg.threads import threads_for

BLAS = ThreadpoolController().select(user_api="blas")
MIDDLING = (3000, 20)
X = np.random.default_rng(0).normal(size=MIDDLING)
controllable = pytest.mark.skipif(not BLAS.info(), reason="this BLAS has no controller")


def counts():
    return {library["num_threads"] for library in BLAS.info()}


@controllable
def test_only_a_middling_table_is_limited_and_only_for_the_while():
    with threadpool_limits(2):
        for shape, want in [((30, 20), 2), (MIDDLING, 1), ((3000, 2000), 2)]:
            with threads_for(shape):
                assert counts() == {want}
        with pytest.raises(KeyboardInterrupt), threads_for(MIDDLING):
            raise KeyboardInterrupt
        assert counts() == {2}
        with threads_for(MIDDLING):  # the failure has not kept the lock
            assert counts() == {1}
        other = threadpool_limits(1)  # someone else's limit, lifted during a fit
        with threads_for(MIDDLING):
            other.restore_original_limits()
        assert counts() == {2}


@controllable
def test_another_thread_can_set_a_limit_after_a_fit():
    def limited():
        with threadpool_limits(1):
            return counts()

    before = max(counts())
    with threadpool_limits(2) as lasting:  # two threads, and no owner of the setting
        lasting.restore_original_limits = lambda: None
    with ThreadPoolExecutor(3) as pool:
        LinearRegression().fit(X, X[:, 0])
        inside = pool.submit(limited).result()
        list(pool.map(lambda y: LinearRegression().fit(X, y), X.T[:6]))
    after = counts()
    with threadpool_limits(before) as lasting:
        lasting.restore_original_limits = lambda: None
    assert (inside, after) == ({1}, {2})


def test_a_blas_without_a_controller_is_left_alone(monkeypatch):
    none = BLAS.select(user_api="none")
    monkeypatch.setattr(threads, "ThreadpoolController", lambda: none)
    monkeypatch.setattr(threads, "_libraries", threads._libraries.__wrapped__)
    assert LinearRegression().fit(X, 2 * X[:, 0]).coef_[0] == pytest.approx(2)


def test_a_fit_does_not_wait_for_another_that_holds_the_limit():
    with ThreadPoolExecutor(1) as pool, threads_for(MIDDLING):
        model = pool.submit(LinearRegression().fit, X, 2 * X[:, 0]).result(timeout=20)
    assert model.coef_[0] == pytest.approx(2)
