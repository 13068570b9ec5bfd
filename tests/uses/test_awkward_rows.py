"""One table of awkward rows, with one verdict for each, through each command that reads sheets."""

import csv
import re
from pathlib import Path

import pytest
from bank_lines import SENSE_OF
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.formats.sheet import MarkedText
from polyseme.formats.writers.rows import write_rows
from polyseme.languages.word_matcher import WordMatcher
from polyseme.uses.locate import locate

RIVER = "bank%1:17:01::"
# The headword, text and offsets; the text with the word that is taken; what is said of the row.
AWKWARD = [
    ("bank", "The weather was fine today.", 4, 8, None, "point at 'weather'"),
    ("bank", "The big bank closed early.", 4, 7, None, "point at 'big'"),
    ("bank", "A far bank.", 40, 44, None, "outside"),
    ("bank", "A near bank.", 0, 0, None, "outside"),
    ("bank", "A steep  bank.", 7, 8, None, "point at ''"),
    ("bank", "Nothing is here.", "", "", None, "not found"),
    ("bank", "A banker came.", "", "", None, "not found"),
    ("bank", "", "", "", None, "no sentence"),
    ("", "A bank with no headword.", "", "", None, "no word"),
    ("bank", "One bank faced another bank.", "", "", "One [bank] faced another bank.", "more than"),
    ("bank", "They sat on the banke.", 16, 21, "They sat on the [banke].", "'banke' is taken"),
    ("bank", "The [levee] broke.", "", "", "The [levee] broke.", "'levee' is taken"),
    ("bank", "This bank or that bank.", 18, 22, "This bank or that [bank].", ""),
    ("bank", "Offsets from 1: bank here.", 17, 21, "Offsets from 1: [bank] here.", ""),
    ("bank", "An inclusive end: banks.", 18, 22, "An inclusive end: [banks].", ""),
    ("bank", "Its bank or my [bank].", "", "", "Its bank or my [bank].", ""),
    ("bank", "It [sic] is a bank.", "", "", "It sic is a [bank].", ""),
    ("BANK", "A grassy bank.", "", "", "A grassy [bank].", ""),
    ("bank.", "A muddy bank.", "", "", "A muddy [bank].", ""),
]
PLAIN = list(SENSE_OF.items())[:12]
N_USED = len(PLAIN) + sum(taken is not None for *_, taken, _ in AWKWARD)
COMMANDS = {
    "train": (("-o", "model", "--json"), lambda r: r.json["words"][0]["examples"]),
    "crossval": (("--method", "mfs", "--json"), lambda r: r.json["n"]),
    "evaluate": (("--json",), lambda r: r.json["n"]),
    "count": (("--json",), lambda r: r.json["words"][0]["uses"]),
    "induce": (("--json",), lambda r: r.json["words"][0]["uses"]),
    "compare": (("--by", "sense", "--json"), lambda r: r.json["words"][0]["uses"]),
    "annotate": (("--export", "lines.csv"), lambda _: len(rows_of("lines.csv"))),
}


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def sheet(cli):
    names = ("word", "text", "start", "end")
    rows = [dict(zip(names, row, strict=False)) | {"sense": RIVER} for row in AWKWARD]
    rows += [{"word": "bank", "text": text, "sense": sense} for text, sense in PLAIN]
    write_rows(rows, Path("rows.csv"))
    return "rows.csv"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_gives_each_row_the_same_verdict(cli, sheet, command):
    options, n_used = COMMANDS[command]
    result = cli(
        command, *(("project", "--labels") if command == "annotate" else ()), sheet, *options
    )
    said = {
        int(number): (not unused, cause)
        for number, unused, cause in re.findall(
            r"rows\.csv, row (\d+)( is not used)?: (.*)", result.err
        )
    }
    for number, (*_, taken, remark) in enumerate(AWKWARD, 2):
        is_used, cause = said.pop(number, (True, ""))
        assert (is_used, bool(cause)) == (taken is not None, bool(remark)), number
        assert remark in cause
    assert not said
    assert n_used(result) == N_USED


def test_the_word_that_is_taken(en_small, sheet):
    rows = polyseme.induce(sheet, model=en_small).rows()
    taken = [
        r["sense"] and f"{r['text'][: r['start']]}[{r['form']}]{r['text'][r['end'] :]}"
        for r in rows
    ]
    assert taken[: len(AWKWARD)] == [expected for *_, expected, _ in AWKWARD]


def test_every_bad_row_is_named_however_many_there_are(en_small, caplog):
    rows = [{"word": "bank", "text": "A bank." if n % 2 else "No."} for n in range(30)]
    assert polyseme.count(rows, model=en_small)["bank"].uses == 15
    assert "row 19 is not used" in caplog.text
    assert "5 more rows are not used: <rows>, row 21, 23, 25, 27, 29." in caplog.text


def test_a_headword_that_is_in_none_of_its_rows_is_only_their_name(en_small, caplog):
    texts = ("A shore.", "A coast.", "A beach.")
    rows = [{"word": "item 7", "text": text, "start": 2, "end": 7} for text in texts]
    forms = [row["form"] for row in polyseme.induce(rows, model=en_small).rows()]
    assert forms == ["shore", "coast", "beach"]
    assert "'item 7' is in none of its rows" in caplog.text


def test_a_headword_with_a_part_of_speech_trains_the_word():
    rows = [{"word": "bank.n", "text": text, "sense": sense[-7:]} for text, sense in PLAIN]
    (target,) = polyseme.train(rows)("We owe the bank money.").targets
    assert (target.lemma, target.sense) == ("bank", "14:00::")


QUANTEDA = """"","docname","from","to","pre","keyword","post","pattern"
"1","text1",3,3,"The tall","crane","lifted the steel beam .","crane*"
"2","text2",2,2,"Two","cranes","built a nest by the","crane*"
"3","text2",2,2,"Grey","Cranes","waded","crane*"
"""
SKETCH_ENGINE = """"corpus","birds"
"query","[lemma=""crane""]"
"Reference","Left","Kwic","Right"
"doc#1","the site . </s><s> The tall","crane","lifted the steel beam . </s>"
"doc#2","<s> Two","cranes","built a nest by the lake . </s>"
"doc#2","<s> Grey","Cranes","waded . </s>"
"""


@pytest.mark.parametrize("content", [QUANTEDA, SKETCH_ENGINE], ids=["quanteda", "Sketch Engine"])
def test_another_tools_concordance_is_a_sheet_of_uses_of_one_word(cli, en_small, content):
    Path("kwic.csv").write_text(content, "utf-8")
    (word,) = cli("count", "kwic.csv", "--json").json["words"]
    assert (word["word"], word["uses"]) == ("crane", 3)
    lines = cli("induce", "kwic.csv", "--clusters", 1, "-f", "jsonl").lines
    assert [line["targets"][0]["text"] for line in lines] == ["crane", "cranes", "Cranes"]
    assert not any("<" in line["text"] for line in lines)
    assert len(cli("tag", "kwic.csv", "--words", "crane", "-f", "jsonl").targets) == 3
    with pytest.raises(polyseme.InputError, match=r"a concordance.*Name its word with --words"):
        list(en_small.stream_files("kwic.csv"))


@given(
    st.lists(st.sampled_from(["bank", "banks", "big", "weather", ",", " ", "é"]), max_size=6),
    st.integers(0, 30),
    st.integers(1, 6),
)
def test_offsets_never_give_another_word_in_silence(words, start, length):
    text = " ".join(words)
    marked = MarkedText(text, ((start, start + length),), "offsets")
    (location,) = locate("bank", [marked], WordMatcher(["bank"], "en", {}))
    if location.span:
        assert text[slice(*location.span)] in ("bank", "banks")
        assert location.span[0] < start + length
        assert start < location.span[1]
    else:
        assert location.doubt


@pytest.mark.parametrize("sense", ["mine", "cloud.n.02"])
def test_one_row_for_each_word_is_enough_to_add_to_a_model(sense):
    row = {"word": "cloud", "sense": sense, "text": "Dark clouds hid the sun."}
    (target,) = polyseme.train([row], base="en-small")(row["text"], words="cloud").targets
    assert sense in (target.sense, target.name)


def test_a_word_with_one_sense_is_warned_of(caplog):
    polyseme.train([{"word": "cloud", "sense": "mine", "text": "Save it to the cloud."}])
    assert re.search("'cloud' has one sense.*--base", caplog.text)
