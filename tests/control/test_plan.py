from hypothesis import given
from hypothesis import strategies as st

from seatwise.control.plan import SeatKnowledge, Write, make_plan

SEATS, DELEGATES = range(1, 6), list("abcde")


@st.composite
def placings(draw):
    """Some delegates, each at one seat."""
    order = draw(st.permutations(DELEGATES))
    return {seat: order[seat - 1] for seat in draw(st.sets(st.sampled_from(SEATS)))}


@st.composite
def rooms(draw):
    named, flag = draw(placings()), st.booleans()
    return {
        seat: SeatKnowledge(named[seat], named[seat], draw(flag), draw(flag))
        if seat in named
        else SeatKnowledge(vacant=draw(flag))
        for seat in SEATS
    }


def carried_out(writes, seating):
    seating = dict(seating)
    for write in writes:
        if write.action == "unseat":
            assert seating.pop(write.seat) == write.delegate
        else:
            assert write.seat not in seating and write.delegate not in seating.values()
            seating[write.seat] = write.delegate
    return seating


@given(rooms(), placings(), placings(), st.booleans())
def test_every_write_is_valid_and_a_second_pass_has_none(room, seating, badges, votes):
    after = carried_out(make_plan(room, seating, badges, votes).writes, seating)
    assert not make_plan(room, after, badges, votes).writes


@given(rooms(), placings(), placings(), st.booleans())
def test_no_write_touches_a_badge_or_its_holder(room, seating, badges, votes):
    for write in make_plan(room, seating, badges, votes).writes:
        assert write.seat not in badges and write.delegate not in badges.values()


@given(rooms(), placings())
def test_where_seats_give_votes_every_write_serves_a_confirmed_seat(room, seating):
    confirmed = {n: one.delegate for n, one in room.items() if one.published and one.confirmed}
    for write in make_plan(room, seating, {}, True).writes:
        assert write.seat in confirmed or write.delegate in confirmed.values()
        assert write.action == "unseat" or confirmed[write.seat] == write.delegate


@given(rooms(), placings())
def test_without_votes_or_badges_the_seating_becomes_what_is_seen(room, seating):
    after = carried_out(make_plan(room, seating, {}, False).writes, seating)
    for seat, seen in room.items():
        if seen.published or seen.vacant:
            assert after.get(seat) == seen.delegate


def test_an_unknown_sitter_unseats_only_a_delegate_who_was_named_there():
    room = {1: SeatKnowledge(), 2: SeatKnowledge(replaced="b")}
    assert make_plan(room, {1: "a", 2: "b"}, {}, False).writes == [Write("unseat", 2, "b")]
