"""Made-up looks, for tests of what follows vision and recognition."""

from seatwise.domain.evidence import FaceEvidence, Life, Match
from seatwise.domain.looks import (
    BodyMatch,
    CameraHealth,
    FaceObservation,
    Observation,
    Place,
    SeatObservation,
)

MIDDLE = Place(0.5, 0.45, 0.15, 0.27)


def observation(seat, camera=CameraHealth.OK, faces=(), fingerprint="", **view):
    """Of a camera with one seat. `view` has the fields of its `SeatObservation`."""
    seats = (SeatObservation(seat, **{"usable": camera is CameraHealth.OK} | view),)
    return Observation(fingerprint, camera, seats, tuple(faces))


def hidden(seat):
    """A sitter who looks down, and moves."""
    return observation(seat, body=BodyMatch.PRESENT, moving=True)


def seen_face(seat, vector, **fields):
    return FaceObservation(seat, {seat: MIDDLE}, vector=vector, **{"quality": 1.0} | fields)


def known_face(seat, face_id, person_id, now_s, place=MIDDLE, **fields):
    """A living face that this look has verified."""
    plain = {
        "track": seat,
        "probability": 0.99,
        "strength": 10.0,
        "settled": True,
        "distinct": True,
        "match": Match.SAME,
        "verified_at": now_s,
        "life": Life.ALIVE,
    }
    return FaceEvidence(face_id, places={seat: place}, person_id=person_id, **plain | fields)
