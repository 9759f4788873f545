"""The settings of the step schedules, and the length of the default one."""

from dataclasses import FrozenInstanceError, fields, replace

import pytest

from mlbook.optimize.schedules import (
    Constant,
    Halving,
    Inverse,
    InverseSqrt,
    five_stages,
)


@pytest.mark.parametrize(
    "schedule", [Constant(1), Inverse(1), InverseSqrt(1), Halving(1, 1)], ids=repr
)
def test_no_setting_can_be_zero_at_first_or_later(schedule):
    for setting in fields(schedule):
        with pytest.raises(ValueError, match=setting.name):
            replace(schedule, **{setting.name: 0})
        with pytest.raises(FrozenInstanceError):
            setattr(schedule, setting.name, 0)


def test_five_stages_halve_exactly_four_times_within_the_run():
    for steps in range(16, 400):
        eta = five_stages(16.0, steps)
        assert (eta(0), eta(steps - 1)) == (16, 1)
