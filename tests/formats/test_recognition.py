import gzip
import io
import json
import logging
import re
import subprocess
import sys
import zipfile
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_files import SAVED_AS, parquet, read, said, texts, xlsx

from polyseme import InputError
from polyseme.corpora.reading import paragraphs_in
from polyseme.formats import decoding

FORMATS = [
    pytest.param(name, marks=[pytest.mark.needs("pyarrow")] * name.endswith("parquet"))
    for name in SAVED_AS
]
PARAGRAPHS = ["She sat by the café .", "It cost £ 5 & <more> , “ they ” said ."]
words = st.sampled_from(
    ["bank", "text", "id", "café", "字", "<b>", "&amp;", '5"', '"Oh', "a,b", "#", "{", "1", "so."]
)
paragraphs = st.lists(st.lists(words, min_size=2, max_size=8).map(" ".join), min_size=1, max_size=5)


def letters(parts):
    return re.findall(r"\w+", " ".join(parts))


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25)
@given(paragraphs)
def test_no_word_is_lost_or_added(name, paragraphs):
    sentences = read(name, SAVED_AS[name](paragraphs))
    assert letters(form for s in sentences for form in s.forms) == letters(paragraphs)
    assert all(s.slice(t.start, t.end) == t.form for s in sentences for t in s.tokens)


# Markdown has no signature, and mail has its encoding inside it.
@pytest.mark.parametrize("name", [one for one in FORMATS if one.values[0] not in ("a.md", "a.eml")])
def test_every_format_is_known_without_its_name_and_however_it_was_saved(name):
    content = SAVED_AS[name](PARAGRAPHS)
    raw = content.encode() if isinstance(content, str) else content
    variants = [raw, gzip.compress(raw)]
    if not name.endswith(("xlsx", "docx", "parquet")):
        text = raw.decode()
        variants += [text.encode("utf-8-sig"), text.encode("utf-16")]
        variants += [text.replace("\n", end).encode() for end in ("\r\n", "\r")]
        # XML must declare any other encoding.
        variants += [text.encode("cp1252")] * (name != "a.xml")
    for variant in variants:
        assert texts("unnamed", variant) == PARAGRAPHS
    assert texts(name.upper(), raw) == PARAGRAPHS


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.conllu", "a.vert"])
def test_files_with_byte_order_marks_can_be_joined(name):
    content = SAVED_AS[name](PARAGRAPHS)
    text = content if isinstance(content, str) else content.decode()
    assert texts(name, text.encode("utf-8-sig") * 2) == PARAGRAPHS * 2
    if name[2] in "ctj" and name != "a.conllu":
        assert texts(name, text.rstrip().encode("utf-8-sig") * 2) == PARAGRAPHS * 2


@pytest.mark.parametrize("name", ["report.txt", "report.md", "mail"])
@pytest.mark.parametrize(
    "content",
    [
        "We met.\n\nTerm\tExample\nbank\tShe sat down.\n\nWe left.\n",
        "We met.\n\nTerm\tExample\nbank\tShe sat down.\n",
        "Term\tExample\nbank\tShe sat down.\n\nWe left.\n",
        "id,text\n1,She sat down.\nHowever, we left.\n",
    ],
)
def test_a_report_with_a_table_in_it_keeps_its_prose(name, content, caplog):
    caplog.set_level(logging.INFO)
    assert letters(texts(name, content)) == letters([content])
    assert "--input-format csv" in caplog.text
    assert "She sat down." in texts(name, content, input_format="csv")


def test_a_sheet_saved_as_txt_is_one_and_says_so(caplog):
    caplog.set_level(logging.INFO)
    assert texts("a.txt", "Term\tExample\nbank\tShe sat.\n") == ["She sat."]
    assert "the column 'Example'" in caplog.text
    assert texts("a.txt", "Title\t\nTerm\tExample\nbank\tShe sat.\n") == ["She sat."]
    assert "Term" in texts("a.txt", "Term\tExample\nbank\tShe sat.\n", input_format="text")[0]


def test_prose_after_a_long_table_is_not_dropped():
    content = "Term\tExample\n" + ("x" * 999 + "\tShe sat.\n") * 99 + "We left.\n"
    with pytest.raises(InputError, match=r"row 101: .* --input-format text"):
        read("report.txt", content)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_row_of_data_is_not_taken_for_the_header(suffix):
    def sheet(*rows):
        return xlsx(rows) if suffix == "xlsx" else "".join(",".join(row) + "\n" for row in rows)

    name, row = f"chat.{suffix}", ["1", "text", "She sat on the bank."]
    assert texts(name, sheet(["id", "type", "message"], row)) == row[2:]
    assert texts(name, sheet(["id", "type", "said"], row), text_column="said") == row[2:]
    for rows in ([["id", "type", "said"], row], [row, row], [["a", "b"], ["Hi", "text"]]):
        with pytest.raises(InputError, match="--text-column"):
            read(name, sheet(*rows))


def test_what_is_passed_over_is_said_in_one_line(caplog):
    assert texts("a.csv", "My survey\n\nyear,text\n1999,She sat.\n") == ["She sat."]
    assert texts("b.csv", "sentence,text\n1,She sat.\n") == ["1"]
    assert texts("c.csv", "sep=,\nyear,text\n1999,She sat.\n") == ["She sat."]
    assert texts("d.csv", "year,text\nShe sat.\n") == [""]
    title, rivals, short, empty = caplog.messages
    assert "column 'text' is empty" in empty
    assert re.search("header is row 3.*column 'text'", title)
    assert re.search("column 'sentence'.*--text-column can choose 'text'", rivals)
    assert "row 2, end before" in short


def test_quotes_in_tsv_join_rows_only_as_excel_means_them():
    dialogue = 'id\ttext\n1\t"I went\n2\tand sat\n3\tby the 5"\n'
    rows = {sentence.source: sentence.origin["sentence"] for sentence in read("a.tsv", dialogue)}
    assert rows == {"a.tsv:2": '"I went', "a.tsv:3": "and sat", "a.tsv:4": 'by the 5"'}
    assert texts("a.tsv", 'text\tsize\n"A disk\t5"\n') == ['"A disk']
    excel = 'id\ttext\n1\t"I went\nand ""sat"""\n2\t"a\tb"\n'
    assert texts("a.tsv", excel) == ['I went\nand "sat"', "a\tb"]
    assert texts("a.tsv", 'text\n"Oh," she said\n') == ['"Oh," she said']


@pytest.mark.parametrize("name", ["a.txt", "wiki_00", "a.html", "a.vert", "a.jsonl"])
def test_a_language_model_is_given_the_text_and_not_the_markup(name, tmp_path):
    (tmp_path / name).write_text(SAVED_AS[name](PARAGRAPHS), "utf-8")
    assert letters(paragraphs_in([tmp_path / name]))[:5] == letters(PARAGRAPHS[:1])


def test_one_item_on_each_line():
    sentences = read("a.txt", 'said "the bank\n\nof the river" and\n', input_format="lines")
    assert [(s.source, s.text) for s in sentences] == [
        ("a.txt:1", 'said "the bank'),
        ("a.txt:3", 'of the river" and'),
    ]


def test_json_in_the_shapes_that_programs_export(caplog):
    rows = [{"id": "x", "text": "She sat.", "n": [1]}]
    for content in (rows, {"name": "chat", "messages": rows}, rows[0]):
        (sentence,) = read("a.json", json.dumps(content, indent=2))
        assert (sentence.source, sentence.text) == ("a.json#x", "She sat.")
        assert said(sentence) == {"id": "x", "n": "[1]"}
    assert "its field 'messages'" in caplog.text
    assert texts("a.json", '["She sat.", "We left."]') == ["She sat.", "We left."]


@pytest.mark.parametrize("odd", [{"id": 1}, {"text": ["He ", {"text": "left"}]}, 12345, None])
@pytest.mark.parametrize("options", [{}, {"text_column": "text"}])
def test_an_odd_row_of_json_is_reported_and_the_others_are_read(odd, options, caplog):
    rows = [odd, {"text": "She sat."}, odd, {"text": "We left."}]
    for content in (rows, {"messages": rows}):
        assert texts("a.json", json.dumps(content), **options) == ["She sat.", "We left."]
        assert "2 row(s) are not read, such as item 1" in caplog.messages[-1]


@pytest.mark.parametrize(
    "content",
    [
        "The_DT crane_NN was_VBD lifting_VBG 1/2_CD ._.\nBanks_NNP fell_VBD ._.\n",
        "The/DT crane/NN was/VBD\nlifting/VBG 1\\/2/CD ./. Banks/NNP\nfell/VBD ./.",
        "\tThe/at crane/nn was/bedz lifting/vbg 1/2/cd ./.\n\nBanks/np-tl fell/vbd ./.\n",
        "<s>\nThe_AT crane_NN1 was_VBDZ lifting_VVG 1/2_MF ._.\n</s>\nBanks_NP1 fell_VVD ._.",
    ],
    ids=["Stanford", "Penn", "Brown", "CLAWS"],
)
def test_words_with_their_tags(content):
    first, second = read("a.txt", content)
    assert (first.text, second.text) == ("The crane was lifting 1/2 .", "Banks fell .")
    tags = [token.pos for token in first.tokens + second.tokens]
    assert tags == [None, "NOUN", None, "VERB", None, None, "PROPN", "VERB", None]
    assert second.slice(second.tokens[1].start, second.tokens[1].end) == "fell"


@pytest.mark.parametrize("content", ["and/or he/she", "src/main src/lib", "MAX_SIZE MIN_SIZE"])
def test_other_slashes_and_underscores_are_no_tags(content):
    assert texts("a.txt", content) == [content]


def test_a_strict_workbook_is_read():
    usual = zipfile.ZipFile(io.BytesIO(xlsx([["text"], ["She sat."]])))
    names = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as strict:
        for name in usual.namelist():
            strict.writestr(name, re.sub(names, rb"purl.oclc.org/ooxml/\1/", usual.read(name)))
    assert texts("a.xlsx", content.getvalue()) == ["She sat."]


@pytest.mark.needs("pyarrow")
def test_nanoseconds_in_parquet_need_no_pandas(tmp_path):
    import pyarrow

    times = pyarrow.array([1, 0], pyarrow.timestamp("ns"))
    columns = {"text": ["a", "b"], "at": times, "in": pyarrow.StructArray.from_arrays([times], "t")}
    (path := tmp_path / "a.parquet").write_bytes(parquet(columns))
    (tmp_path / "pandas.py").write_text("raise ImportError")
    script = (
        "import sys, pathlib; sys.path.insert(0, sys.argv[2])\n"
        "from polyseme.corpora.reading import ReadOptions, read_for_tagging\n"
        "for s in read_for_tagging(pathlib.Path(sys.argv[1]), ReadOptions(), 'en'):\n"
        "    print(s.metadata['at'], s.metadata['in'])"
    )
    assert subprocess.check_output(
        [sys.executable, "-c", script, path, tmp_path], text=True
    ).splitlines() == [
        '1970-01-01 00:00:00.000000001 {"t": "1970-01-01 00:00:00.000000001"}',
        '1970-01-01 00:00:00 {"t": "1970-01-01 00:00:00"}',
    ]


@given(st.lists(st.text('a"\\\n😀é]}', min_size=1, max_size=9), max_size=4), st.integers(1, 9))
def test_json_does_not_depend_on_where_blocks_end(notes, size):
    rows = [{"text": "So", "n": -1.5e-9, "on": False, "note": note} for note in notes]
    with mock.patch.object(decoding, "_BLOCK_BYTES", size):
        sentences = read("a.json", json.dumps(rows, indent=1))
    assert [dict(zip(s.origin.header, s.origin.values, strict=True)) for s in sentences] == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2: .* cut short"),
        ("a.json", '[{"text": "a"},\n{"text": b}]', "line 2: not JSON"),
        ("a.json", "[3, 4]", "item 1: each item"),
        ("a.json", '[{"title": "a"}, {"title": "b"}]', "item 1: its fields are"),
        ("a.srt", "She sat.", "--input-format text"),
        ("a.json", '[{"text": {"en": "a"}}]', "holds an object"),
        ("a.txt", '{"text": "a"}\nThat was the reply.', "--input-format text"),
        ("a.xml", "<rss><item>a</item></rss>", "<rss>.*--input-format tei"),
        ("a.docx", "She sat.", "not a Word document"),
        ("a.odt", b"PK\x03\x04mimetype", "neither xlsx nor docx"),
    ],
)
def test_what_is_unclear_is_refused_with_the_way_out(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
