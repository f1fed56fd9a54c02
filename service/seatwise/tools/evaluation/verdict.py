"""Says why each miss happened, whom to enrol again, and whether the room is ready."""

from collections import Counter
from collections.abc import Collection, Sequence

from seatwise.domain.seats import Reason, SeatState
from seatwise.recognition.face_history import HOPELESS
from seatwise.tools.evaluation.figures import Figures
from seatwise.tools.evaluation.trials import Played, Trial

GOOD_SHARE = 0.95
"""Of the looks at enrolled people. Across days, `neural` names about this many from one photo."""
POOR_SHARE = 0.8
"""Someone who is named in fewer of their usable looks should be enrolled again."""
UNLIKE = 0.001
"""Under this probability, it is likelier another person's face than a poor picture."""
NOT_ENROLLED = "they have no usable face to be compared with; enrol them from a better photo"
AT_THE_END = {
    Reason.PICTURE: "the face was taken for a picture; use a clip in which they move",
    Reason.SEVERAL_FACES: "several faces could be the sitter; give the seat's region with --seat",
    Reason.BYSTANDER: "the face is beside or behind the seat; check the seat's region",
    Reason.NOT_RECOGNISED: "the face does not match theirs well enough; enrol them at the seat",
}


def misses(
    trials: Sequence[Trial], sittings: Sequence[Played], faceless: Collection[str], threshold: float
) -> list[Figures]:
    """Each look and each clip in which an enrolled person did not get their name."""
    found = [
        (one.person, one.source, _why_missed(one, threshold))
        for one in trials
        if one.enrolled and one.scores.decide(threshold) != one.person
    ] + [
        (one.person, f"{one.source}, at a seat", _why_never_named(one))
        for one in sittings
        if one.enrolled and (one.named_after_s is None or one.wrong_names)
    ]
    return [
        {"person": person, "file": file, "reason": NOT_ENROLLED if person in faceless else reason}
        for person, file, reason in sorted(found)
    ]


def to_enrol_again(
    trials: Sequence[Trial], faceless: Collection[str], threshold: float
) -> list[Figures]:
    reasons = dict.fromkeys(faceless, NOT_ENROLLED)
    usable = [one for one in trials if one.enrolled and one.refusal is None]
    tried = Counter(one.person for one in usable)
    named = Counter(one.person for one in usable if one.scores.decide(threshold) == one.person)
    for one in usable:
        if (other := one.scores.decide(threshold)) not in (None, one.person):
            reasons.setdefault(one.person, f"they were taken for {other}; add photos of both")
    for person, looks in tried.items():
        if named[person] < POOR_SHARE * looks:
            reason = f"named in {named[person]} of {looks} looks; add a newer photo, or use a seat"
            reasons.setdefault(person, reason)
    return [{"person": person, "reason": reason} for person, reason in sorted(reasons.items())]


def verdict(report: Figures) -> str:
    sittings, again = report["sittings"] or {}, len(report["enrol_again"])
    wrong = sum(
        cell["looks"] for cell in report["confusion"] if cell["named"] not in (None, cell["person"])
    )
    wrong += sittings.get("misnamed", 0) + sittings.get("strangers_named", 0)
    named = f"{report['named']:.0%} of the looks at enrolled people were named"
    if wrong:
        spelling = ", and check the folders' names" if report["not_in_gallery"] else ""
        advice = f"Enrol both people of each confused pair{spelling}"
        return f"Not ready. Wrong names: {wrong}. {advice}. {named}."
    if again:
        return f"Safe, but not complete. No name was wrong, and {named}. To enrol again: {again}."
    if report["named"] < GOOD_SHARE or sittings.get("named", 0) < sittings.get("enrolled", 0):
        return f"Safe, but not complete. No name was wrong, and {named}. See the misses."
    return f"Ready. No name was wrong, and {named}."


def _why_missed(trial: Trial, threshold: float) -> str:
    scores = trial.scores
    if trial.refusal:
        return trial.refusal
    if other := scores.decide(threshold):
        return f"it was taken for {other}; check that the file is in the right folder"
    rivals = [one for one, share in scores.people.items() if share >= HOPELESS]
    if rival := next((one for one in rivals if one != trial.person), None):
        return f"it also looks like {rival}; add photos of both"
    share = scores.of(trial.person)
    if share < UNLIKE:
        return "the face is not like their enrolled one; if others are in the picture, use --seat"
    return f"it matches their enrolled face too weakly ({share:.0%}); add a photo like this one"


def _why_never_named(played: Played) -> str:
    if played.wrong_names:
        return f"the seat showed {', '.join(played.wrong_names)}; add photos of both"
    if played.last and played.last.reason in AT_THE_END:
        return AT_THE_END[played.last.reason]
    if played.last is None or played.last.state in (SeatState.EMPTY, SeatState.OFFLINE):
        return "no face was found in the seat; check its region, rotation and min_face"
    return "the clip ended before the face was clear; use a longer one, or add light"
