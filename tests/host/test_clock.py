from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.host.clock import Break, TrustedTime, Uptime, break_between

THEN = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("wall_s", "uptime", "kept", "expected"),
    [
        (-9000, Uptime("one", 5010), False, Break(10, certain=True, measured_s=10)),
        (5, Uptime("one", 9000), False, Break(4000, certain=True, measured_s=4000)),
        (90, Uptime("two", 20), True, Break(90, certain=True)),
        (90, Uptime("two", 20), False, Break(90, certain=False)),
        (-90, Uptime("two", 20), True, Break(20, certain=False)),
        (5, Uptime("two", 7200), False, Break(7200, certain=False)),
    ],
)
def test_a_wrong_clock_never_shortens_a_break(wall_s, uptime, kept, expected):
    after = THEN + timedelta(seconds=wall_s), uptime
    assert break_between((THEN, Uptime("one", 5000)), after, kept) == expected


@given(st.lists(st.tuples(st.floats(0, 60), st.sampled_from([0, -1e9, 3e7])), max_size=50))
def test_a_wrong_clock_that_lasts_under_an_hour_is_not_believed(steps):
    true_s, trusted = 1.8e9, TrustedTime(1.8e9)
    for elapsed_s, error_s in steps:
        true_s += elapsed_s
        trusted = trusted.after(elapsed_s, true_s + error_s)
        assert abs(trusted.unix_s - true_s) < 1


@pytest.mark.parametrize(("step_s", "wait_s"), [(60, 0), (16 * 3600, 576), (3e7, 86_400)])
def test_a_step_that_lasts_is_believed(step_s, wait_s):
    trusted = TrustedTime(0).after(0, step_s)
    assert (trusted.after(wait_s / 2, step_s + wait_s / 2).unix_s >= step_s) == (wait_s == 0)
    assert trusted.after(wait_s + 1, step_s + wait_s + 1).unix_s == step_s + wait_s + 1
