from datetime import UTC, datetime, timedelta

import pytest

from seatwise.host.clock import Break, Uptime, break_between

THEN = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("wall_s", "uptime", "kept", "expected"),
    [
        (-9000, Uptime("one", 5010), False, Break(10, certain=True)),
        (5, Uptime("one", 9000), False, Break(4000, certain=True)),
        (90, Uptime("two", 20), True, Break(90, certain=True)),
        (90, Uptime("two", 20), False, Break(90, certain=False)),
        (-90, Uptime("two", 20), True, Break(20, certain=False)),
        (5, Uptime("two", 7200), False, Break(7200, certain=False)),
    ],
)
def test_a_wrong_clock_never_shortens_a_break(wall_s, uptime, kept, expected):
    after = THEN + timedelta(seconds=wall_s), uptime
    assert break_between((THEN, Uptime("one", 5000)), after, kept) == expected
