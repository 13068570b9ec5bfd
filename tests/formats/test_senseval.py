import csv
import lzma
from collections import Counter

import pytest

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.formats.columns import ReadOptions
from polyseme.formats.recognition import TEXT_COLUMN, read_table
from polyseme.formats.sheet import SENSE_COLUMNS

SENSEVAL_2 = """<?xml version="1.0" encoding="iso-8859-2" ?>
<!DOCTYPE corpus SYSTEM "lexical-sample.dtd">
<corpus lang='english'>
<lexelt item="call.v">
<!-- <instance id="withdrawn"> -->
<instance id="call.1" docsrc="wsj">
<answer instance="call.1" senseid="call_for%2:32:04::"/>
<answer instance="call.1" senseid="P"/>
<context>
AT&T  of Łódź <head sats="call_for.1:0">called</head> <sat id="call_for.1:0">for</sat>
&frac12 ; &amp; < 3 <head>calls</head>
</context>
</instance>
</lexelt>
<lexelt item='call.n'><instance id=call.2><answer senseid='2'/><context>A <head> call </head>.
</context></instance></lexelt>
</corpus>
"""


def rows(path, wanted=SENSE_COLUMNS):
    with open_bytes(path) as stream:
        return list(read_table(stream, ReadOptions(), wanted))


def written(tmp_path, text):
    (tmp_path / "sample.xml").write_text(text, "iso-8859-2", newline="\r\n")
    return tmp_path / "sample.xml"


def test_markup_that_no_xml_parser_would_accept(tmp_path):
    first, second = rows(written(tmp_path, SENSEVAL_2))
    assert (first.number, first["lemma"], first["sense"]) == (6, "call.v", "call_for%2:32:04::")
    assert (first["left"], first["word"]) == ("AT&T of Łódź ", "called")
    assert first["right"] == " for ½ & < 3 calls"
    assert (second["id"], second["lemma"], second["sentence"]) == ("call.2", "call.n", "A call .")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SENSEVAL_2[:400], "line 6: this <instance> never ends"),
        (SENSEVAL_2.replace("</instance>\n", ""), "line 6: this <instance> never ends"),
        (SENSEVAL_2.partition("</lexelt>")[0], "'call.v' never ends"),
        (
            SENSEVAL_2.replace("<head> call </head>", "call"),
            "line 15: this <instance> has no <head>",
        ),
        (SENSEVAL_2.replace("<answer", "<other"), "no answers, and there is no sample.xml.key"),
    ],
)
def test_damage_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        rows(written(tmp_path, text))


def test_text_to_be_tagged_needs_no_answers(tmp_path):
    assert len(rows(written(tmp_path, SENSEVAL_2.replace("<answer", "<other")), TEXT_COLUMN)) == 2


def test_senseval_3s_nouns_are_kutuzov_and_kuzmenkos_rows(data):
    train = rows(data / "lexsample/senseval3/EnglishLS.train.gz")
    assert len(train) == 7860 and len({row["lemma"] for row in train}) == 57
    path = data / "lexsample/kutuzov2019/english.csv.xz"
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        theirs = list(csv.DictReader(file, delimiter="\t"))
    nouns = [row for row in train if row["pos"] == "n"]
    pairs = {(a["lemma"], a["sense"], b["sense_id"]) for a, b in zip(nouns, theirs, strict=True)}
    assert (
        len(pairs) == len({pair[:2] for pair in pairs}) == len({pair[::2] for pair in pairs}) == 120
    )


def test_senseval_3s_test_set_takes_its_answers_from_the_key(data):
    test = rows(data / "lexsample/senseval3/EnglishLS.test.xz")
    assert Counter(row["pos"] for row in test if row["sense"]) == {"n": 1807, "v": 1978, "a": 159}
