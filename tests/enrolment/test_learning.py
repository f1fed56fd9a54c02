import uuid
from contextlib import closing

import pytest

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person, Sample
from seatwise.enrolment.learning import Candidate, learn, learned_meetings, unlearn
from seatwise.people.editing import set_exempt
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from tests.population import FINGERPRINT, Population


class Room:
    def __init__(self, gallery):
        self.gallery, self.world = gallery, Population()
        self.people = {name: self.world.person() for name in ("a", "b", "stranger")}
        for name in "ab":
            gallery.add(Person(name, name), [self.sample(self.people[name])], "photo")

    def sample(self, point):
        digest = uuid.uuid4().hex
        return Sample(digest.encode(), 1.0, self.world.face(point, 0.6), FINGERPRINT, digest)

    def meet(self, meeting, point, claimed="a", vouched=False):
        offered = [Candidate(self.sample(point), vouched) for _ in range(6)]
        return learn(self.gallery, FINGERPRINT, Config(), str(meeting), {claimed: offered})


@pytest.fixture
def room(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield Room(Gallery(database))


def test_three_samples_stay_of_each_of_the_last_ten_meetings(room):
    assert [room.meet(meeting, room.people["a"]) for meeting in range(12)] == [3] * 12
    assert [one.id for one in learned_meetings(room.gallery)] == [str(n) for n in range(2, 12)]
    assert room.gallery.sample_counts() == {"a": 31, "b": 1}


def test_a_mistake_cannot_vouch_for_the_next_one(room):
    assert room.meet(0, room.people["stranger"]) == 0
    assert room.meet(1, room.people["stranger"], vouched=True) == 3
    assert room.meet(2, room.people["stranger"]) == 0


def test_an_operator_who_picks_another_enrolled_person_teaches_nothing(room):
    assert room.meet(0, room.people["b"], vouched=True) == 0


def test_nothing_is_learned_of_someone_who_never_gave_a_photo(room):
    room.gallery.save(Person("listed", "listed"))
    assert room.meet(0, room.people["stranger"], "listed", vouched=True) == 0


def test_an_exemption_erases_what_was_learned_and_stops_more_until_it_ends(room):
    room.meet(0, room.people["a"])
    assert set_exempt(room.gallery, "a", True, "Operator") == 3
    assert room.meet(1, room.people["a"]) == 0
    assert room.gallery.sample_counts()["a"] == 1
    set_exempt(room.gallery, "a", False, "Operator")
    assert room.meet(2, room.people["a"]) == 3


def test_undoing_leaves_the_enrolment_and_no_trace_in_the_files(room, tmp_path):
    for meeting in range(3):
        room.meet(meeting, room.people["a"])
    first, *learned = (room.gallery.crop(one.id) for one in room.gallery.samples("a"))
    assert unlearn(room.gallery, "1", "Operator") == 3
    assert [one.id for one in learned_meetings(room.gallery)] == ["0", "2"]
    assert unlearn(room.gallery, None, "Operator") == 6
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert first in stored
    assert not any(crop in stored for crop in learned)
    with pytest.raises(SeatwiseError, match="learning list"):
        unlearn(room.gallery, "1", "Operator")
