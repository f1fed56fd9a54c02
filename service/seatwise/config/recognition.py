"""The engine's name, and the `[recognition]` section."""

from typing import Annotated, Literal

from pydantic import Field

from seatwise.config.section import AnyCase, Section

EngineName = Literal["neural", "classic"]


class RecognitionConfig(Section):
    classifier: Annotated[Literal["plda", "qda"], AnyCase] = "plda"
    train_on: Annotated[Literal["background", "attendees"], AnyCase] = "background"
    """Whose faces teach what tells people apart. `attendees` needs several photos of each."""
    features: Annotated[Literal["hog", "pixels"], AnyCase] = "hog"
    """What `classic` describes a face by."""
    threshold: float = Field(0.9, gt=0.5, lt=1)
    """The probability at which a person is named. Lower names more people, and more strangers."""
    picture_check: bool = True
    """Give no name to a photo, a poster or a brochure. Simulators that show stills turn it off."""


PAPER_PRESET = """\
[recognition]
features = "pixels"
train_on = "attendees"
classifier = "plda"  # or "qda"
"""
"""What `init --preset paper` writes for this section."""
