import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.cluster.wire import Grant, ObservationMessage, Orders
from seatwise.config.seats import CameraConfig, SeatConfig
from seatwise.domain.looks import Attention, BodyMatch, CameraHealth, FaceFault
from tests.looks import observation, seen_face


@given(st.binary(), st.text(), st.lists(st.floats(-9, 9, width=32), min_size=1))
def test_an_observation_arrives_as_it_was_sent(picture, text, values):
    vector = np.array(values, np.float32)
    faces = (
        seen_face(3, vector, fault=FaceFault.DARK, crop=picture, moved=False),
        seen_face(4, None),
    )
    view = {"body": BodyMatch.ABSENT, "outline": picture, "preview": picture[::-1]}
    sent = replace(observation(3, CameraHealth.FROZEN, faces, **view), age_s=0.25)
    sighting = ObservationMessage.model_validate_json(
        ObservationMessage.of(sent, 2**52, 7, 1.5).encode()
    )
    got = sighting.observation()
    assert replace(got, faces=()) == replace(sent, faces=())
    assert [replace(one, vector=None) for one in got.faces] == [
        replace(one, vector=None) for one in faces
    ]
    assert got.seats[0].body is BodyMatch.ABSENT and got.camera is CameraHealth.FROZEN
    assert got.faces[0].vector.dtype == np.float32 and np.array_equal(got.faces[0].vector, vector)
    assert (sighting.grant, sighting.sequence, sighting.clock) == (2**52, 7, 1.5)


@pytest.mark.parametrize(
    "source", ["rtsp://me:p@ss:w%2F %25+#?@unit/a?b=c", "tcp://[::1]:5555", "/clips/a b.mp4"]
)
def test_a_seats_settings_and_attention_arrive_as_they_were_sent(source):
    keys = {"id": 4, "source": source, "label": "Zoë", "rotation": 90, "region": [0.5, 0, 0.5, 1]}
    camera = CameraConfig((SeatConfig.model_validate(keys),))
    attention = Attention(0.25, math.inf, crop=True, sitter=2**48, candidates=frozenset([2**48, 3]))
    sent = Orders(
        clock=1, grants=[Grant.of(9, camera, {4: b"a", 5: b"b"})], attention={4: attention}
    )
    got = Orders.model_validate_json(sent.encode())
    assert (got.grants[0].config, got.grants[0].outlines) == (camera, {4: b"a"})
    assert got.attention[4] == attention
