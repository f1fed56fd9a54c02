"""An operator's word stays with the sitter: composed scenes through the daemon's own code."""

import random
from dataclasses import replace

import pytest

from seatwise.live.seating import REJECTION_S
from tests.playback import Playback
from tests.stories import WHOLE, Writer

A, B, GUEST, STRANGER = CAST = ("seated/p45", "seated/p43", "seated/p47", "seated/p34")


@pytest.fixture
def writer(data):
    writer = Writer(data, random.Random(3))
    writer.scene.strangers = {GUEST, STRANGER}
    writer.spot = writer.seat_spot()
    return writer


@pytest.fixture
def play(data, engine, models, writer):
    """Starts the scene once its figures are in it, and plays its first four seconds."""
    return lambda **settings: Playback(data, engine, CAST, writer.scene, **settings).run(4)


def sits(writer, person, start_s=0, end_s=999, **options):
    writer.add(person, writer.spot, start_s, end_s, slides=False, **options)


def assign(playback, person, operator="desk", seat=1):
    playback.seating.assign(seat, person, operator, playback.replay.now)


def reject(playback, person):
    playback.seating.reject(1, person, playback.replay.now)


def names_with_picture(playback, since_s):
    records = [record for at, record in playback.history[1] if at >= since_s]
    return {record.person_id for record in records if record.camera == "ok"}


def test_a_guest_keeps_their_name_through_a_restart(writer, play):
    sits(writer, GUEST)
    assign(playback := play(), GUEST)
    playback.restart()
    assert names_with_picture(playback.run(7), 4.1) == {GUEST}
    assert {record.seated_id for at, record in playback.run(20).history[1] if at > 4} == {GUEST}


@pytest.mark.parametrize("with_face_memory", [True, False])
@pytest.mark.parametrize("first", [GUEST, A], ids=["seated by hand", "confirmed"])
def test_a_stranger_who_sits_down_during_a_restart_gets_no_name(
    writer, play, first, with_face_memory
):
    sits(writer, first, 0, 4.01)
    sits(writer, STRANGER, 4.01)
    assign(playback := play(), first)
    playback.restart(with_face_memory)
    assert names_with_picture(playback.run(15), 4.01) == {None}
    can_tell = with_face_memory or first == A
    assert playback.replay.record(1).withheld_id == (None if can_tell else first)


def test_without_the_face_memory_a_guest_stays_seated_until_an_operator_confirms(writer, play):
    sits(writer, GUEST)
    assign(playback := play(), GUEST)
    playback.restart(with_face_memory=False)
    record = playback.run(15).replay.record(1)
    assert (record.person_id, record.reason) == (None, "unverified")
    assert {record.seated_id for at, record in playback.history[1] if at > 4} == {GUEST}
    assign(playback, GUEST)
    assert names_with_picture(playback.run(25), 15.1) == {GUEST}


def test_without_the_face_memory_a_confirmed_face_needs_no_operator(writer, play):
    sits(writer, A)
    assign(playback := play(), A)
    playback.restart(with_face_memory=False)
    assert playback.run(10).replay.record(1).by == "operator"


def test_a_name_given_to_an_empty_seat_is_not_inherited(writer, play):
    sits(writer, STRANGER, 6)
    assign(playback := play(), GUEST)
    assert playback.shown() == GUEST
    assert playback.run(20).names(8.5) == set()
    assert playback.replay.record(1).seated_id is None


def test_a_name_given_to_a_sitter_who_shows_no_face_is_not_inherited(writer, play):
    sits(writer, GUEST, 0, 8, poses=[(0, 8, "down")])
    sits(writer, STRANGER, 12)
    assign(playback := play(), GUEST)
    assert playback.run(25).names(14.5) == set()


def test_an_operators_name_does_not_survive_a_swap_with_no_gap(writer, play):
    sits(writer, GUEST, 0, 7)
    sits(writer, STRANGER, 7)
    assign(playback := play(), GUEST)
    assert playback.run(20).names(11) == set()
    assert playback.replay.record(1).seated_id is None


def test_not_this_person_follows_the_face_through_an_absence_a_restart_and_a_move(writer, play):
    sits(writer, A, 0, 6)
    sits(writer, A, 20, 28)
    sits(writer, A, 28, shot=writer.camera({2: WHOLE}))
    playback = play()
    assert playback.shown() == A
    reject(playback, A)
    playback.seating.room.clear(1)
    playback.run(16).restart()
    playback.run(36)
    assert playback.names(4.1, seat=1) == playback.names(0, seat=2) == set()
    assert playback.replay.record(2).reason == "rejected"
    playback.seating.end_corrections(playback.replay.now)
    assert playback.shown(2) == A


def test_not_this_person_outlasts_a_reboot_at_its_seat(writer, play):
    sits(writer, A)
    reject(playback := play(), A)
    playback.restart(with_face_memory=False)
    assert playback.run(12).names(4.1) == set()


def test_with_no_meeting_not_this_person_lasts_a_day(writer, play):
    sits(writer, A)
    reject(playback := play(), A)
    for later_s, shown in ((REJECTION_S - 60, "unknown"), (REJECTION_S + 60, A)):
        playback.seating.expire_rejections(replace(playback.replay.now, steady_s=later_s))
        assert playback.run(playback.time_s + 3).shown() == shown


def test_a_first_confirmation_outlasts_a_restart(writer, play):
    sits(writer, A)
    assign(playback := play(room={"confirmations": 2}), A, "desk")
    playback.restart()
    assert playback.run(8).shown() == "identifying"
    assign(playback, A, "chair")
    assert playback.shown() == A


@pytest.mark.parametrize("how", ["by name", "as a real person"])
def test_an_operator_overrules_the_picture_check_for_as_long_as_the_face_stays(writer, play, how):
    sits(writer, A, 0, 80, printed=True, shake=0.03)
    playback = play().run(6)
    assert (playback.shown(), playback.replay.record(1).reason) == ("empty", "picture")
    if how == "by name":
        assign(playback, A)
    else:
        playback.seating.declare_real(1, playback.replay.now)
    playback.run(20).restart()
    assert names_with_picture(playback.run(80), 6.1) == {A}
    assert playback.run(130).shown() == "empty"


def test_a_neighbour_does_not_take_the_seat_of_a_guest_who_looks_down_through_a_restart(
    writer, play
):
    sits(writer, GUEST, poses=[(6, 99, "down")])
    writer.add(B, writer.beside(writer.spot, writer.spot.y, writer.spot.size), 7, slides=False)
    assign(playback := play(), GUEST)
    playback.run(10).restart()
    assert playback.run(25).names(4.1) == {GUEST}


def test_naming_a_sitter_during_a_swap_leaves_nothing_of_the_last_one(writer, play):
    sits(writer, A, 0, 4.01)
    sits(writer, GUEST, 4.01)
    playback = play()
    while playback.seating.room.seats[1].presence == "seated":
        playback.run(playback.time_s)
    assign(playback, GUEST)
    assert playback.run(12).shown() == GUEST
    playback.seating.end_corrections(playback.replay.now)
    assert playback.run(20).names(12.1) == set()


def test_a_name_given_to_an_empty_seat_is_not_inherited_through_a_restart(writer, play):
    sits(writer, STRANGER, 6, poses=[(12, 99, "down")])
    assign(playback := play(), GUEST)
    playback.run(15).restart()
    assert playback.run(25).names(8.5) == set()


def test_a_name_given_to_an_empty_seat_yields_to_the_person_in_another(writer, play):
    sits(writer, STRANGER, 6)
    sits(writer, A, 12, shot=writer.camera({2: WHOLE}))
    assign(playback := play(), A)
    assert playback.run(18).shown(2) == A


def test_naming_a_sitter_does_not_seat_that_persons_portrait(writer, play):
    writer.add(A, writer.beside(writer.spot, 0.3, 0.2), printed=True)
    sits(writer, STRANGER, 0, 15)
    assign(playback := play().run(8), A)
    assert (playback.run(14).shown(), playback.run(28).shown()) == (A, "empty")


def test_clearing_a_face_like_the_rejected_one_leaves_the_rejection(writer, play):
    sits(writer, A)
    sits(writer, A, 5, 12, shot=writer.camera({2: WHOLE}))
    reject(playback := play(), A)
    assign(playback.run(10), A, seat=2)
    assert playback.shown(2) == A
    assert playback.run(25).names(4.1) == set()
