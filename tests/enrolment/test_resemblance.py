import numpy as np

from models.faces import describe
from models.split import everyone
from seatwise.enrolment.resemblance import LookalikeFinder
from seatwise.storage.gallery import Faces


def test_a_merge_is_advised_only_for_one_person_and_few_others_are_warned_of(data, models):
    people = describe("sface", everyone(data, "london"))
    vectors = {label: own[0] for label, own in people.items()} | {"again": people["london/001"][1]}
    finder = LookalikeFinder("sface-1", Faces(list(vectors), np.stack(list(vectors.values()))))
    found = [(label, one) for label in vectors for one in finder.like(label)]
    merges = {(label, one.person_id) for label, one in found if one.same_face}
    assert merges == {("again", "london/001"), ("london/001", "again")}
    assert len(found) - len(merges) == 2, "the set has one pair that a seat could confuse"
