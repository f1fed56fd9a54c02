"""The sections that say how faces are recognised, seated and learnt."""

from typing import Annotated, Literal

from pydantic import Field

from seatwise.config.section import AnyCase, Section

EngineName = Literal["neural", "classic"]
PAPER_PRESET = """\
[recognition]
features = "pixels"
train_on = "attendees"
classifier = "plda"  # or "qda"
"""
"""What `init --preset paper` writes for this section."""


class RecognitionConfig(Section):
    """The `[recognition]` section."""

    classifier: Annotated[Literal["plda", "qda"], AnyCase] = "plda"
    train_on: Annotated[Literal["background", "attendees"], AnyCase] = "background"
    """Whose faces teach what tells people apart. `attendees` needs several photos of each."""
    features: Annotated[Literal["hog", "pixels"], AnyCase] = "hog"
    """What `classic` describes a face by."""
    threshold: float = Field(0.9, gt=0.5, lt=1)
    """The probability at which a person is named. Lower names more people, and more strangers.
    `benchmarks.accuracy calibration` shows how often a name is right at the default."""
    picture_check: bool = True
    """Give no name to a photo, a poster or a brochure. Simulators that show stills turn it off."""


class WindowConfig(Section):
    """The `[window]` section."""

    looks: int = Field(default=10, ge=1, le=100)
    """How many looks are averaged."""
    min_looks: int = Field(default=2, ge=1, le=100)
    """Nobody is named on fewer."""
    spacing: int = Field(default=1, ge=1, le=100)
    """Only one detection in so many joins the window."""
    weighted: bool = True
    """Weigh each look by its quality."""


class AttentionConfig(Section):
    """The `[attention]` section."""

    busy_s: float = Field(default=0.25, ge=0.02, le=5)
    """The time between looks at a seat that is changing."""
    calm_s: float = Field(default=3.0, ge=0.02, le=10)
    """The same for a sitter who is settled and alone. Longer is cheaper, and notices a change
    later. Other quiet seats wait this long too, but at most 2 s."""
    verify_s: float = Field(default=10.0, ge=0, le=600)
    """The longest time between two full checks of a settled sitter's face."""
    threads: int | None = Field(default=None, ge=1, le=256)
    """How many looks run at once. By default, one a core."""


class RoomConfig(Section):
    """The `[room]` section."""

    vacant_s: float = Field(default=4.0, ge=0, le=600)
    """How long a seat must look vacant before it is freed."""
    hidden_s: float = Field(default=300.0, ge=10)
    """How long a seat stays taken while the sitter's shape is there but no face shows."""
    restore_s: float = Field(default=1800.0, ge=0)
    """After a shorter break than this, a restart brings the seating back."""
    confirmations: int = Field(default=0, ge=0, le=2)
    """How many operators must confirm a face match before it reaches any output."""


class LearningConfig(Section):
    """The `[learning]` section."""

    enabled: bool = False
    """It stores new pictures of faces, so the privacy notice must cover it."""
    meetings: int = Field(default=10, ge=1, le=50)
    """Of each person, only the samples of this many of their latest meetings stay."""
    samples_a_meeting: int = Field(default=3, ge=1, le=10)
