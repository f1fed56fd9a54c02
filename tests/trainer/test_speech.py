import io
from datetime import time

import openpyxl
import pytest

from seatwise.domain.errors import SeatwiseError
from seatwise.trainer.speech.cues import Cast, Cue
from seatwise.trainer.speech.placeholders import placeholders_among
from seatwise.trainer.speech.reading import SpeechFiles, TextFile, read_cues

TWO_TURNS = [(1.0, 3.5, "Speaker Å"), (4.0, 6.0, "Speaker B")]
TEAMS = """WEBVTT

NOTE duration:"00:00:06.0"

0f3c-4b/12-0
00:00:01.000 --> 00:00:03.500
<v Speaker &#197;>First point: the budget,
and more.</v>

NOTE Confidence: 0.9

0f3c-4b/13-0
00:04.000 --> 00:06.000 align:start
<v.loud Speaker B (Guest)>Agreed.</v>
"""
ZOOM = """WEBVTT

1
00:00:01.000 --> 00:00:03.500
Speaker Å (she/her): We start at 10:30.

2
00:00:04.000 --> 00:00:06.000
Speaker B: Agreed.
"""
ASS = r"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:03.50,Default,Speaker Å,0,0,0,,{\i1}Well, then\Nwe start.
Comment: 0,0:00:03.50,0:00:04.00,Default,Editor,0,0,0,,Check this
Dialogue: 0,0:00:04.00,0:00:06.00,Default,Speaker B,0,0,0,,Agreed.
"""
EDITED = (
    '\ufeff\r\n2\r\n00:00:04.000 --> 00:00:06.000 X1:5 X2:9\r\n<font color="red">Speaker B :'
    "</font>\r\nAgreed.\r\n\r\n\r\n1\r\n0:00:01,000 --> 0:00:03,500\r\n"
    "{\\an8}<i>- [Speaker Å] Hi.</i>"
)


def srt(*texts):
    return "".join(
        f"{at + 1}\n00:00:{2 * at:02},000 --> 00:00:{2 * at + 2:02},000\n{text}\n\n"
        for at, text in enumerate(texts)
    )


@pytest.fixture
def read(tmp_path):
    def turns(text, suffix=".srt", transcript=None, **options):
        (path := tmp_path / f"speech{suffix}").write_bytes(
            text if suffix == ".xlsx" else text.encode()
        )
        if transcript:
            options["transcript"] = TextFile("transcript.txt", transcript.encode())
        cues = read_cues(SpeechFiles(TextFile.at(path), **options), turns.notes.append)
        return [(round(cue.start_s, 3), round(cue.end_s, 3), cue.speaker) for cue in cues]

    turns.notes = []
    return turns


def speakers(turns):
    return [speaker for _, _, speaker in turns]


def vtt(template):
    """The two turns, each written by a template with a name, a start and an end in seconds."""
    turns = (template.format(name=name, start=start, end=end) for start, end, name in TWO_TURNS)
    return "WEBVTT\n\n" + "\n\n".join(turns)


TIMES = "00:00:{start:06.3f} --> 00:00:{end:06.3f}"
FORMATS = {
    "Teams": TEAMS,
    "Zoom": ZOOM,
    "ASS": ASS,
    "SRT": EDITED,
    "unpadded": vtt("0:0:{start:.3f} --> 0:0:{end:.3f}\n<v {name}>Yes.</v>"),
    "Webex": vtt(f'1 "{{name}}" (1000)\n{TIMES}\nYes: it is.'),
    "parentheses": vtt(f"{TIMES}\n({{name}})\nYes."),
    "double spaced": vtt(f"7\n{TIMES}\n{{name}}:\nYes.").replace("\n", "\r\r\n"),
    "no empty lines": vtt(f"7\n{TIMES}\n{{name}}: Yes.").replace("\n\n", "\n"),
    "corrected arrow": vtt(f"{TIMES}\n{{name}}: Yes.").replace("-->", "\u2013>"),
    "mistyped arrow": vtt(f"{TIMES}\n{{name}}: Yes.").replace("-->", "- -"),
    "text after a gap": vtt(f"{TIMES}\n\n{{name}}: Yes.").replace(".\n\n", ".\n"),
    "one identifier": vtt(f"Budget\n{TIMES}\n{{name}}: From 9:30 --> lunch.\n9:30 - 10:00"),
    "right to left": vtt(f"{TIMES}\n\u202b{{name}}: Yes."),
    "SBV": vtt("0:00:{start:06.3f},0:00:{end:06.3f}\n{name}: Yes.").removeprefix("WEBVTT"),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_turns(read, kind):
    assert read(FORMATS[kind]) == TWO_TURNS
    assert read.notes == []


def test_teams_does_not_pad_milliseconds_either(read):
    assert read("WEBVTT\n\n0:0:1.40 --> 0:12:13.5\n<v Aa>Yes.") == [(1.04, 733.005, "Aa")]


def test_identifiers_are_names_only_if_they_come_back(read):
    def named(*identifiers):
        blocks = (f"{one}\n0:0{at}.000 --> 0:0{at}.900\nYes." for at, one in enumerate(identifiers))
        return speakers(read("WEBVTT\n\n" + "\n\n".join(blocks)))

    assert named("Aa Bb", "Cc", "Aa Bb") == ["Aa Bb", "Cc", "Aa Bb"]
    with pytest.raises(SeatwiseError, match="names no speaker"):
        named("Intro", "Budget", "End")


def test_rolling_captions_give_each_row_once(read):
    rows = [">> AA: we start", "with the budget", ">> BB: agreed", "and more"]
    shown = [rows[0]] + [f"{before}\n{row}" for before, row in zip(rows, rows[1:])]
    assert read(srt(*shown)) == [(0, 2, "AA"), (2, 4, "AA"), (4, 6, "BB"), (6, 8, "BB")]


@pytest.mark.parametrize(
    ("third", "last"), [(">> CC:", "CC"), (">> [Applause]", None), ("Cc Dd: no", None)]
)
def test_a_marked_turn_ends_at_any_sign_of_another(read, third, last):
    assert (
        speakers(read(srt(">> AA: Hi.", ">> BB: Yes.", third, "Thanks.", *["So."] * 9)))[-1] == last
    )


def test_no_subtitle_is_dropped_without_a_word(read):
    text = srt("AA: Yes.", "BB: No.", "Who?")
    assert len(read(text.replace("02,000 --> 00:00:04", "02,000 --> 00:00:01"))) == 2
    assert [note.rpartition(": ")[2] for note in read.notes] == ["1.", "1 of 2."]
    with pytest.raises(SeatwiseError, match="line 6: these times cannot be read"):
        read(text.replace("00:00:04,000\n", "00:00:O4,000\n"))


@pytest.mark.parametrize(
    "name",
    ["Aa (Trinidad and Tobago)", "Aa (R & D)", "Aa | Sales and Radio", "Aa (Radio 1)", "Aa R & D"],
)
def test_a_display_name_may_say_where_someone_is_from(read, name):
    assert speakers(read(srt(f"<v {name}>Yes.", "<v Aa and Bb>No."))) == [name, None]


@pytest.mark.parametrize(
    "labels",
    [
        ["Speaker A"],
        ["spk_0", "Sprecher 2", "Unknown Speaker 3", "Спикер 1", "話者１"],
        ["Puhuja A", "Puhuja B"],
        ["话者A", "话者B"],
        ["说话人一", "说话人二", "דובר א", "דובר ב", "KonuşmacıA", "KonuşmacıB"],
        ["Intervenant", "Invité II"],
    ],
)
def test_labels_are_told_from_names_in_any_language(labels):
    names = ["Zoë X", "Zoë Y", "Aa (Radio 1)", "Aa, District 5", "李", "Xi", "Maria", "Mario"]
    assert placeholders_among([*labels, *names]) == set(labels)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CHAIR (CONT'D): Go on.", ["CHAIR"]),
        ("DR. O'X-Y: [sighs] Go on.", ["DR. O'X-Y"]),
        ("[LAUGHS] CHAIR: Go on.", ["CHAIR"]),
        (">> CHAIR: Go on.", ["CHAIR"]),
        ("[Delegate (Belgium)] Go on.", ["Delegate (Belgium)"]),
        ("[議長] どうぞ。", ["議長"]),
        ("CHAIR (V.O.): Go on.", [None]),
        ("MAN 2: Go on.", [None]),
        ("[SIGHS] Go on.", [None]),
        ("Here is the thing: go on.", [None]),
        ("See https://example.org at 10:30.", [None]),
        ("[door slams]", []),
        ("♪ la la ♪", []),
        ("[Hamerslag] CHAIR: Go on.", ["CHAIR"]),
        ("[IN FRENCH] Go on.", [None]),
        ("AA ET BB: Go on.", [None]),
        ("AA: Yes. BB: No.<br>CC: Well.", ["AA", "BB", "CC"]),
        ("- CHAIR: Go on.\n- Thanks.", ["CHAIR", None]),
    ],
)
def test_names_are_told_from_sounds_and_speech(read, text, expected):
    assert speakers(read(srt("CLERK: Hello.", text)))[1:] == expected


def test_two_speakers_in_one_subtitle_share_its_time(read):
    assert read(srt("- AA: Yes, yes.\n- BB: No.")) == [(0, 1.5, "AA"), (1.5, 2, "BB")]


def test_only_an_unfinished_sentence_carries_its_speaker_on(read):
    assert speakers(read(srt("AA: We go on,", "as planned.", "Why?"))) == ["AA", "AA", None]


def test_subtitles_without_names_say_what_is_needed(read):
    with pytest.raises(SeatwiseError, match=r"names no speaker.*--transcript"):
        read(srt("Listen: it is late.", *["It is."] * 9))


@pytest.mark.parametrize("text", ["", "AA: No times here.", '{"a": 1}'])
def test_a_file_that_is_no_subtitles_is_refused(read, text):
    with pytest.raises(SeatwiseError, match="not an SRT, WebVTT or ASS file"):
        read(text)


PLAIN = srt(
    "The sitting is open.", "Who's first?", "I am, on the budget.", "Unheard aside.", "Thank you."
)


@pytest.mark.parametrize(
    "transcript",
    [
        "Minutes\n\nCHAIR: The sitting is now open. (Bell.)\nWho’s first?\n\n"
        "CLERK: I am, um, on the budget.\n\nCHAIR: Thank you.",
        "INT. HALL\n\nCHAIR\nThe sitting is open. Who's first?\n\nCLERK\n(rising)\n"
        "I am, on the budget.\n\nCHAIR (CONT'D)\nThank you.",
    ],
)
def test_a_transcript_names_plain_subtitles(read, transcript):
    expected = ["CHAIR", "CHAIR", "CLERK", None, "CHAIR"]
    assert speakers(read(PLAIN, transcript=transcript)) == expected


def test_the_transcript_of_something_else_is_refused(read):
    with pytest.raises(SeatwiseError, match="few words in common"):
        read(PLAIN, transcript="COOK: Slice two onions, then fry them in butter until golden.")


@pytest.mark.parametrize(
    ("text", "starts_at"),
    [
        ("name,start,end\nSpeaker Å,1,3.5\nSpeaker B,4,6\nTotal,5,9.5\n", None),
        (
            "Log\n\nSeat;SPEAKER;Start (s);Duration\n7;Speaker Å;0:01;2,5\n8;Speaker B;0:04;2\n",
            None,
        ),
        (
            "name,start,end\nSpeaker Å,1/2/27 11:59:59 PM,2/2/27 12:00:01.5 AM\n"
            "Speaker B,2027-02-02T00:00:02Z,2027-02-02 00:00:04\n",
            "23:59:58",
        ),
        (
            "time\tname\tevent\n09:30:01\tSpeaker Å\tMic on\n09:30:03.5\tSpeaker Å\tMic off\n"
            "09:30:04\tSpeaker B\tON\n09:30:06\tSpeaker B\tOFF\n",
            "09:30",
        ),
        (
            "Speaker,Name,Start,End,Status\n7,Speaker Å,1,3.5,\n8,X,3,4,request\n9,Speaker B,4,6,",
            None,
        ),
        (
            "time,name,event,duration\n1,Speaker Å,on,0\n3.5,Speaker Å,off,2.5\n"
            "4,Speaker B,on,0\n6,Speaker B,off,2\n",
            None,
        ),
        (
            "time,name,mic\n1,Speaker Å,unmuted\n3.5,Speaker Å,muted\n4,Speaker B,1\n6,Speaker B,0",
            None,
        ),
        ("Nom;Début;Fin\nSpeaker Å;1;3,5\nSpeaker B;4;6\n", None),
        ("Voornaam;Naam;Begin (ms);Duur (ms)\nSpeaker;Å;1000;2500\nSpeaker;B;4000;2000\n", None),
        (
            "Zeit;Redner;Mikrofon\n1;Speaker Å;ein\n3,5;Speaker Å;aus\n"
            "4;Speaker B;an\n6;Speaker B;aus",
            None,
        ),
    ],
)
def test_every_form_of_microphone_log_gives_the_same_turns(read, text, starts_at):
    assert read(text, ".csv", starts_at=starts_at) == TWO_TURNS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,soon,5", "line 2: the start 'soon' is not a time"),
        ("A,9,5", "line 2: the end is before the start"),
        ("A,2027-02-01 09:00:00,2027-02-01 09:01:00", "--starts-at"),
    ],
)
def test_a_bad_row_of_a_log_is_named(read, row, message):
    with pytest.raises(SeatwiseError, match=message):
        read(f"name,start,end\n{row}\n", ".csv")


def test_a_log_may_be_a_workbook(read):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Start", "End"])
    for start, end, name in TWO_TURNS:
        book.active.append([name, *(time(9, 30, int(s), int(s % 1 * 1e6)) for s in (start, end))])
    book.save(file := io.BytesIO())
    assert read(file.getvalue(), ".xlsx", starts_at="09:30") == TWO_TURNS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,name,state\n1,A,not active\n", "neither on nor off"),
        ("name,start,end\nA,0,4000\n", "milliseconds"),
        ("name,start (frames),end\nA,0,40\n", "frames cannot be used"),
        ("name;start;duration\nA;9,5;2\nB;1.205;2\n", "1.205 a thousand"),
        ("name,start,end\nA,0.3958,0.3961\n", "parts of a day"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(read, text, message):
    with pytest.raises(SeatwiseError, match=message):
        read(text, ".csv")


def test_a_log_of_two_days_is_refused(read):
    text = "date,name,start,end\n1 Feb,A,09:00:01,09:00:05\n2 Feb,B,09:00:03,09:00:07\n"
    with pytest.raises(SeatwiseError, match="several days"):
        read(text, ".csv", starts_at="09:00")


def test_a_spreadsheets_day_number_is_not_taken_for_seconds(read):
    with pytest.raises(SeatwiseError, match=r"line 2: '46419\.39' is no time of day"):
        read("name,start,end\nA,46419.39,46419.4\n", ".csv", starts_at="09:00:00")


def test_spellings_of_one_name_are_one_speaker():
    cast = Cast()
    cast.unify([Cue(0, 1, "Zoë X"), Cue(1, 2, None)])
    assert cast.unify([Cue(0, 1, "ZOE\u0308  X")])[0].speaker == "Zoë X"
    assert cast.names == ["Zoë X"]
