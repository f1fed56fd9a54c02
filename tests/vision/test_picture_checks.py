"""Real prints and real people, replayed through a seat with both checks for pictures."""

import statistics

import pytest

from benchmarks.accuracy.pictures import play_seated, play_webcam
from seatwise.config.file import Config
from seatwise.domain.picture import ArrayPicture
from seatwise.vision import models as model_files
from seatwise.vision import print_model
from seatwise.vision.appearance import Scene
from seatwise.vision.observer import LookTools
from seatwise.vision.print_model import PrintModel
from tests.scenes import fitted, frames_of


@pytest.fixture
def tools(engine, all_models, monkeypatch):
    monkeypatch.setenv("SEATWISE_MODELS", str(all_models))
    return LookTools(engine, print_model=PrintModel("classic"))


def test_no_print_is_named_and_the_operator_is_told(data, tools):
    played = play_webcam(data, tools, Config(), "print", longest_s=12)
    assert len(played) == 14
    assert [one.clip for one in played if one.names] == []
    assert all(one.refused for one in played)


@pytest.mark.parametrize("engine", ["neural"], indirect=True)
def test_every_living_person_is_named_within_three_seconds(data, tools):
    played = play_webcam(data, tools, Config(), "live", 3) + play_seated(data, tools, Config(), 3)
    assert len(played) == 39
    assert [one.clip for one in played if one.named_after_s is None] == []
    assert statistics.median(one.named_after_s for one in played) <= 1


def test_black_bars_are_not_part_of_the_picture(data):
    image = fitted(frames_of(data / "webcam" / "02" / "live-1.mp4", 0, 0.1)[0])
    box = Scene(ArrayPicture(image)).without_bars
    assert 160 <= box.x < 215 and 1065 < box.x + box.width <= 1120 and box.height == 720


def test_a_model_that_answers_otherwise_is_not_used(all_models, monkeypatch, caplog):
    monkeypatch.setenv("SEATWISE_MODELS", str(all_models))
    assert print_model.print_model_if_at_hand("neural")
    monkeypatch.setattr(print_model, "TEST_LOGITS", (0.0, 0.0, 1.0))
    assert print_model.print_model_if_at_hand("neural") is None
    assert "does not answer as MiniFASNetV2 does" in caplog.text


@pytest.mark.parametrize(("engine_name", "asked"), [("neural", 1), ("classic", 0)])
def test_only_the_neural_engine_asks_the_hub_for_it(tmp_path, monkeypatch, engine_name, asked):
    urls = []

    def refuse(url, **_):
        urls.append(url)
        raise ConnectionError

    monkeypatch.delenv("SEATWISE_MODELS", raising=False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", refuse)
    assert print_model.print_model_if_at_hand(engine_name) is None
    assert [model_files.MINIFASNET.revision in url for url in urls] == [True] * asked
