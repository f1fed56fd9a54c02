from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.evidence import Life, Match
from seatwise.domain.looks import BodyMatch, CameraHealth
from seatwise.room.presence import TRANSITIONS, Presence
from tests.looks import MIDDLE, hidden, observation
from tests.room.hall import Hall

SIDE = replace(MIDDLE, x=0.76)
POOR = {"match": Match.UNJUDGED, "verified_at": 0}


@pytest.fixture
def hall():
    hall = Hall()
    hall.face(1, "a")
    hall.events.clear()
    return hall


def two_faces(hall, first, second, looks=12):
    """Each is `(who, place)`."""
    faces = [(who, {"place": at, "track": 10 + n}) for n, (who, at) in enumerate((first, second))]
    for _ in range(looks):
        hall.see(observation(1), faces)


def test_a_seat_goes_from_offline_through_identifying_to_a_name():
    hall = Hall()
    hall.darken(1)
    assert (hall[1], hall.record(1).reason) == ("offline", "camera")
    hall.vacate(1, 2)
    hall.events.clear()
    for look_every_s in (0.125, 0.25):
        hall.face(1, "a", life=Life.UNPROVEN)
        assert hall.pace(1).look_every_s == look_every_s
    hall.face(1, "a")
    assert [event.record.state for event in hall.events] == ["identifying", "identified"]
    assert (hall.pace(1).look_every_s, hall.pace(1).verify_every_s) == (3, 10)


def test_only_a_sitter_who_is_in_view_alone_and_known_by_face_gets_the_calmest_pace(hall):
    hall.vacate(2)
    hall.face(3, "GUEST")
    hall.assign(3, "guest")
    hall.face(3, "GUEST")
    two_faces(hall, ("a", MIDDLE), ("b", replace(MIDDLE, x=0.8)), looks=40)
    assert [hall.pace(seat).look_every_s for seat in (1, 2, 3)] == [2, 2, 2]
    hall.hide(1)
    assert hall.pace(1).look_every_s == 2


@pytest.mark.parametrize(("waited_s", "looks"), [(0.25, 7), (2, 7), (3, 3), (10, 3)])
def test_a_doubt_is_shorter_after_a_long_wait_for_a_look(hall, waited_s, looks):
    other = [("a", {"match": Match.DIFFERENT})]
    hall.see(observation(1), other, seconds=waited_s)
    for _ in range(looks - 1):
        assert hall[1] == "a"
        hall.see(observation(1), other)
    assert hall.record(1).person_id is None


def test_every_state_can_be_reached_and_leads_back_to_a_seated_or_an_empty_seat():
    reached = {state for moves in TRANSITIONS.values() for state in moves.values()}
    assert reached | {Presence.OFFLINE} == set(TRANSITIONS) == set(Presence)
    assert all(
        {Presence.SEATED, Presence.EMPTY} <= set(one.values()) for one in TRANSITIONS.values()
    )


def test_a_drifting_probability_emits_nothing(hall):
    hall.face(1, "a", probability=0.7)
    assert (hall.events, hall.record(1).probability) == ([], 0.7)


def test_a_hidden_face_keeps_the_seat_for_minutes_but_not_for_ever(hall):
    hall.hide(1, 290)
    assert hall[1] == "a"
    hall.hide(1, 20)
    assert hall[1] == "empty"


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_body_that_never_moves_is_a_coat(hall, by_hand):
    if by_hand:
        hall.assign(1, "a")
    hall.stay(observation(1, body=BodyMatch.PRESENT), 35)
    assert hall[1] == "a"
    hall.stay(observation(1, body=BodyMatch.PRESENT), 10)
    assert hall[1] == "empty"


@pytest.mark.parametrize("camera", [CameraHealth.LOST, CameraHealth.FROZEN, CameraHealth.COVERED])
def test_a_dead_camera_keeps_its_sitter_who_is_checked_first_on_its_return(hall, camera):
    hall.darken(1, 1000, camera)
    hall.face(1, "a", **POOR)
    assert (hall[1], hall.record(1).camera) == ("a", camera)
    assert (hall.pace(1).look_every_s, hall.pace(1).verify_every_s) == (0.25, 0)
    hall.face(1, "a", looks=1)
    assert [(one.record.person_id, one.record.camera) for one in hall.events] == [
        ("a", camera),
        ("a", "ok"),
    ]


def test_a_sitter_who_cannot_be_checked_is_withheld_and_stays_seated(hall):
    hall.darken(1)
    hall.stay(observation(1, moving=True), 30)
    record = hall.record(1)
    assert (record.person_id, record.seated_id, record.reason) == (None, "a", "unverified")
    hall.face(1, "a", looks=1)
    assert hall[1] == "a"


def test_movement_in_a_view_that_shows_nothing_of_the_sitter_withholds_their_name(hall):
    hall.stay(observation(1, moving=True), 3)
    assert (hall.record(1).person_id, hall.record(1).seated_id) == (None, "a")


def test_only_a_lasting_vacancy_frees_a_seat(hall):
    for _ in range(3):
        hall.vacate(1, 3)
        hall.hide(1)
    assert hall[1] == "a"
    hall.vacate(1, 5)
    assert hall[1] == "empty"


@pytest.mark.parametrize("jump_s", [-(10**7), 10**7])
def test_a_jump_of_the_wall_clock_changes_nothing(hall, jump_s):
    hall.vacate(1, 1)
    hall.clock_error_s = jump_s
    hall.vacate(1, 1)
    hall.hide(1)
    assert hall[1] == "a"


def test_two_faces_that_fit_alike_get_no_name_and_ask_for_help():
    hall = Hall()
    two_faces(hall, ("a", replace(MIDDLE, x=0.36)), ("b", replace(MIDDLE, x=0.64)), looks=40)
    assert (hall[1], hall.record(1).reason) == ("unknown", "several_faces")
    hall.room.seat_face(1, hall.room.face_meant(1, "b"), hall.now)
    hall.assign(1, "b")
    two_faces(hall, ("a", replace(MIDDLE, x=0.36)), ("b", replace(MIDDLE, x=0.64)))
    assert hall[1] == "b"


def test_a_face_in_the_middle_takes_over_from_one_at_the_side():
    hall = Hall()
    hall.face(1, "b", place=SIDE, track=10)
    assert hall[1] == "b"
    two_faces(hall, ("b", SIDE), ("a", MIDDLE))
    assert hall[1] == "a"


def test_a_chance_match_of_the_body_does_not_keep_the_name_on_a_new_sitter():
    hall = Hall()
    hall.face(1, "a", place=SIDE)
    faint = observation(1, body=BodyMatch.FAINT, moving=True)
    hall.stay(faint, 4, [("B", {"track": 11})])
    assert hall[1] == "unknown"


def test_a_face_that_overlaps_the_sitters_place_from_the_middle_is_no_neighbour():
    hall = Hall()
    hall.face(1, "a", place=replace(MIDDLE, x=0.38))
    hall.stay(hidden(1), 3, [("b", {"track": 11})])
    assert hall[1] == "b"


def test_a_face_that_is_found_only_now_and_then_can_still_change_seats(hall):
    for _ in range(3):
        hall.face(2, "a", looks=4)
        hall.see(observation(1))
        hall.see(observation(1), [("a", {"place": replace(MIDDLE, x=0.02)})])
    assert hall[2] == "a"


def test_a_bystander_does_not_inherit_the_seat_but_that_knowledge_fades(hall):
    two_faces(hall, ("a", MIDDLE), ("b", SIDE))
    alone = [("b", {"place": SIDE, "track": 11})]
    hall.stay(observation(1), 200, alone)
    assert (hall[1], hall.record(1).reason) == ("empty", "bystander")
    hall.stay(observation(1), 120, alone)
    assert hall[1] == "b"


def test_a_face_in_view_takes_the_name_from_a_dark_seat_for_good(hall):
    hall.darken(1)
    hall.face(2, "a")
    assert (hall[1], hall[2]) == ("unknown", "a")
    hall.vacate(2)
    hall.darken(1)
    assert (hall[1], hall[2]) == ("unknown", "empty")


def test_a_camera_that_returns_cannot_take_a_name_back_unverified(hall):
    hall.darken(1)
    hall.face(2, "a")
    hall.hide(2)
    hall.face(1, "a", **POOR)
    assert (hall[1], hall[2]) == ("unknown", "a")


def test_a_lookalike_gets_no_name_even_while_the_sitter_looks_down_and_keeps_still(hall):
    for _ in range(10):
        hall.face(2, "a", looks=1, strength=12)
        hall.face(1, "a", looks=1)
    for _ in range(20):
        hall.stay(observation(1, body=BodyMatch.PRESENT), 1)
        hall.face(2, "a", looks=1, strength=12)
    assert (hall[1], hall[2], hall.record(2).reason) == ("a", "unknown", "seen_elsewhere")
    assert {event.record.seat for event in hall.events} == {2}


def test_someone_who_leaves_a_jacket_is_named_at_their_next_seat(hall):
    hall.stay(observation(1, body=BodyMatch.PRESENT), 6)
    hall.face(2, "a")
    assert hall[2] == "a"


def test_poor_looks_do_not_hand_the_name_to_a_screen(hall):
    hall.face(2, "a", strength=10)
    hall.face(1, "a", strength=1)
    assert (hall[1], hall[2]) == ("a", "unknown")


def seen_in_both_seats(hall, strength):
    for _ in range(5):
        hall.face(2, "a", looks=1, strength=strength)
        hall.face(1, "a", looks=1)


def test_a_much_better_match_takes_the_name_once_both_faces_have_been_checked(hall):
    hall.face(2, "a", strength=30)
    assert hall[1] == "a"
    seen_in_both_seats(hall, strength=30)
    assert (hall[1], hall[2]) == ("unknown", "a")


@pytest.mark.parametrize(("strength", "seat"), [(10, 2), (5, 1)], ids=["as good", "a lookalike"])
def test_an_open_microphone_tells_the_real_seat_from_a_screen(hall, strength, seat):
    hall.room.set_microphones({2}, hall.now)
    seen_in_both_seats(hall, strength)
    assert hall[seat] == "a"


@pytest.mark.parametrize(("strength", "shown"), [(4, "unknown"), (12, "a")])
def test_an_unnamed_sitter_who_may_be_someone_keeps_that_name_from_a_weak_match(strength, shown):
    hall = Hall()
    for _ in range(6):
        hall.face(1, "UNSURE", looks=1, resembles_id="a", strength=1)
        hall.face(2, "a", looks=1, strength=strength)
    assert (hall[1], hall[2]) == ("unknown", shown)


def test_two_people_swap_with_no_gap(hall):
    hall.face(2, "b")
    hall.face(1, "b")
    assert hall.pace(2).verify_every_s == 0
    hall.face(2, "a")
    assert (hall[1], hall[2]) == ("b", "a")


def test_a_badge_beats_an_operator_who_beats_a_face(hall):
    hall.assign(2, "a")
    assert (hall[1], hall[2]) == ("unknown", "a")
    hall.room.set_badge(3, "a")
    assert (hall[2], hall[3]) == ("unknown", "a")
    assert hall.record(3).probability is None


@pytest.mark.parametrize(
    ("ending", "then"),
    [
        (lambda hall: hall.vacate(1), "empty"),
        (lambda hall: hall.face(1, "c"), "c"),
        (lambda hall: hall.face(1, "STRANGER"), "unknown"),
        (lambda hall: hall.room.clear(1), "a"),
    ],
)
def test_a_correction_holds_until_something_ends_it(hall, ending, then):
    hall.assign(1, "b")
    hall.face(1, "a")
    hall.hide(1, 400)
    hall.face(1, "a")
    assert hall[1] == "b"
    ending(hall)
    assert hall[1] == then


@pytest.mark.parametrize(("face", "then"), [("b", "b"), ("c", "c"), ("STRANGER", "identifying")])
def test_a_name_given_to_an_empty_seat_passes_to_nobody_else(hall, face, then):
    hall.vacate(2)
    hall.assign(2, "b")
    assert hall[2] == "b"
    hall.events.clear()
    hall.face(2, face, looks=10)
    assert hall[2] == then
    assert face == "b" or "b" not in {event.record.seated_id for event in hall.events}


def test_a_name_given_to_a_sitter_who_shows_no_face_ends_when_they_leave(hall):
    hall.hide(1)
    hall.assign(1, "b")
    hall.vacate(1)
    hall.face(1, "STRANGER")
    assert hall.record(1).seated_id is None


def test_a_name_given_to_a_seat_that_stays_empty_expires(hall):
    hall.vacate(2, 400)
    hall.assign(2, "b")
    hall.vacate(2, 290)
    assert hall[2] == "b"
    hall.vacate(2, 20)
    assert hall[2] == "empty"


def test_a_face_too_poor_to_judge_keeps_a_name_only_on_the_sitters_body(hall):
    hall.stay(hidden(1), 200, [("a", POOR)])
    assert hall[1] == "a"
    hall.stay(observation(1, body=BodyMatch.ABSENT), 3, [("a", POOR)])
    assert (hall[1], hall.record(1).reason) == ("identifying", "unverified")


def test_a_proposal_needs_two_different_operators():
    hall = Hall(confirmations=2)
    hall.face(1, "a")
    for operator in ("desk", "desk", None):
        hall.assign(1, "a", operator)
        assert (hall[1], hall.room.proposal(1)) == ("identifying", "a")
    hall.assign(1, "a", "chair")
    assert hall[1] == "a"


def test_picking_the_faces_own_match_takes_a_wrong_name_back_and_counts_once():
    hall = Hall(confirmations=2)
    hall.face(1, "a")
    hall.assign(1, "b")
    hall.assign(1, "a")
    assert (hall[1], hall.record(1).reason) == ("identifying", "to_confirm")
    hall.assign(1, "a", "chair")
    assert hall[1] == "a"


def test_an_open_microphone_gets_its_seat_verified_first(hall):
    hall.time_s += 1
    hall.room.set_microphones({1}, hall.now)
    assert hall.pace(1).urgent
    assert hall.pace(1).verify_every_s == 0
    assert not hall.pace(2).urgent


def test_a_doubt_that_lasts_stops_costing_quick_looks():
    hall = Hall()
    hall.face(1, "STRANGER", looks=40, settled=False, wants_looks=True)
    assert (hall[1], hall.record(1).reason, hall.pace(1).look_every_s) == (
        "unknown",
        "unclear_face",
        3,
    )


seats, people = st.sampled_from([1, 2, 3]), st.sampled_from(["a", "b"])
faces = st.tuples(
    st.sampled_from(["a", "b", "STRANGER"]),
    st.fixed_dictionaries(
        {
            "place": st.builds(replace, st.just(MIDDLE), x=st.floats(0, 1), y=st.floats(0, 1)),
            "track": st.integers(1, 3),
            "life": st.sampled_from(Life),
            "match": st.sampled_from(Match),
            "strength": st.floats(0, 30),
        }
    ),
)
looks = st.builds(
    observation,
    seats,
    st.sampled_from([CameraHealth.OK] * 5 + list(CameraHealth)),
    body=st.none() | st.sampled_from(BodyMatch),
    moving=st.booleans(),
)
steps = st.one_of(
    st.tuples(st.just("face"), seats, people | st.just("STRANGER")),
    st.tuples(
        st.just("stay"),
        looks,
        st.integers(1, 8),
        st.lists(faces, max_size=2, unique_by=lambda one: one[0]),
    ),
    st.tuples(st.sampled_from(["hide", "vacate", "darken", "clear", "reset"]), seats),
    st.tuples(st.sampled_from(["assign", "set_badge"]), seats, people),
    st.tuples(st.just("set_badge"), seats, st.none()),
    st.tuples(st.just("pause"), seats, st.booleans()),
    st.tuples(st.just("keep_people"), st.sets(people), st.sets(people)),
)


def perform(hall, name, *arguments):
    getattr(hall if hasattr(hall, name) else hall.room, name)(*arguments)


@given(st.lists(steps, min_size=20, max_size=80), st.integers(0, 1))
def test_events_always_add_up_to_the_room_with_each_person_in_one_seat(script, confirmations):
    hall = Hall(confirmations=confirmations)
    for step in script:
        perform(hall, *step)
        for seat in (1, 2, 3):
            shown, record = hall[seat], hall.record(seat)
            assert (record.state == "identified") == (shown in ("a", "b")) == bool(record.by)
            assert (record.probability is not None) == (record.by == "face")
            assert not (confirmations and record.by == "face")
            assert record.state != "unknown" or record.reason or hall.room.seats[seat].paused


@given(st.lists(steps, max_size=60))
def test_whatever_came_before_a_plain_room_is_soon_right(script):
    hall = Hall()
    for step in script:
        perform(hall, *step)
    for seat in (1, 2, 3):
        hall.room.pause(seat, False)
        hall.room.set_badge(seat, None)
        hall.room.clear(seat)
    for _ in range(10):
        hall.face(1, "a", looks=2)
        for seat in (2, 3):
            hall.see(observation(seat))
    assert (hall[1], hall[2], hall[3]) == ("a", "empty", "empty")
