import json
import logging

from seatwise.daemon.logs import MAX_LINES, MAX_REPEATS, WINDOW_S, LogFormatter, RepeatFilter


def record(message, error=None):
    details = error and (type(error), error, error.__traceback__)
    return logging.LogRecord("seatwise.part", logging.ERROR, "", 0, message, (), details)


def test_a_line_is_one_json_object_with_no_login_and_no_text_of_an_error():
    name = "Placeholder Name"
    try:
        raise KeyError(name)
    except KeyError as error:
        line = LogFormatter(as_json=True).format(
            record("Lost nats://user:p@ss@hub:4222\nagain", error)
        )
    fields = json.loads(line)
    assert "\n" not in line and name not in line
    assert fields["message"] == "Lost nats://hub:4222\nagain"
    assert fields["level"] == "error" and "KeyError" in fields["error"] and __file__ in line


def test_repeats_are_left_out_and_counted_until_the_next_window():
    now = [0]
    quiet = RepeatFilter(lambda: now[0])
    assert sum(quiet.filter(record("flap")) for _ in range(50)) == MAX_REPEATS
    assert quiet.filter(other := record("news"))
    assert f"{50 - MAX_REPEATS} repeated" in LogFormatter(as_json=False).format(other)
    assert sum(quiet.filter(record(str(number))) for number in range(5000)) < MAX_LINES
    now[0] = WINDOW_S + 1
    assert quiet.filter(record("flap"))
