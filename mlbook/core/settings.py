"""Check the settings of an estimator or a solver, one value at a time."""

import math
from numbers import Integral, Real

import numpy as np


def check_number(name: str, value: object, *, positive: bool = False) -> float:
    """Return a setting that must be finite and non-negative, or positive if asked."""
    if not isinstance(value, (float, Real)) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not math.isfinite(number) or number < 0 or (positive and number == 0):
        sign = "positive" if positive else "non-negative"
        raise ValueError(f"{name} must be finite and {sign}, not {number}.")
    return number


def check_count(name: str, value: object, *, least: int = 1) -> int:
    """Return a setting that must be a whole number, `least` or more."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    return int(value)


def check_flag(name: str, value: object) -> bool:
    """Return a setting that must be True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
