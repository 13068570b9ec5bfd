import io
import json
import re
import unicodedata
import zipfile

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from saved_files import delimited, xlsx

from polyseme import InputError
from polyseme.base.files import open_bytes
from polyseme.base.text import plain_forms
from polyseme.corpora.reading import read_for_tagging
from polyseme.formats import archives
from polyseme.formats.columns import ReadOptions
from polyseme.formats.delimited import as_text_cell, from_text_cell, records
from polyseme.formats.recognition import Format, recognise
from polyseme.training.glossary import build_glossary
from polyseme.uses.labelled import labelled_uses, read_sheets

HEADER = ["word", "sense", "sentence"]
ROWS = [
    ["port", "harbour", 'The "first" ship, it\'s said, left port; we stayed.'],
    ["port", "harbour", "Both ports have a café."],
    ["port", "socket", "Plug it into the port."],
]
RUSSIAN = [["лук", "овощ", "Нарежьте зелёный лук."], ["лук", "оружие", "Он стрелял из лука."]]


def jsonl(rows, encoding="utf-8", end="\n"):
    objects = (dict(zip(rows[0], row, strict=True)) for row in rows[1:])
    return "".join(json.dumps(o, ensure_ascii=False) + end for o in objects).encode(encoding)


def learned(tmp_path, content, language="en", **columns):
    """What training would see: each example's word, sense, tokens and target."""
    (tmp_path / "sheet").write_bytes(content)
    sheets = read_sheets([tmp_path / "sheet"], ReadOptions(columns=columns))
    shown = labelled_uses(sheets, language)
    glossary = build_glossary(sheets.records, shown, language, None)
    senses = [glossary.named(use.lemma, use.label) for use in shown]
    seen = [(plain_forms(u.sentence.forms), u.sentence.targets[0].tokens) for u in shown]
    return [(s.lemma, s.key, *rest) for s, rest in zip(senses, seen, strict=True)], sheets.unused


def tagged_text(tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content)
    return [
        plain_forms(s.forms) for s in read_for_tagging(tmp_path / "sheet.csv", ReadOptions(), "en")
    ]


def retyped(change):
    return [HEADER, *([word, sense, change(text)] for word, sense, text in ROWS)]


CONTENTS = {
    "as is": [HEADER, *ROWS],
    "other order": [row[::-1] for row in [HEADER, *ROWS]],
    "other names": [[" Lemma ", "MEANING", "Example_sentence"], *ROWS],
    "spaces and case": [HEADER, [" Port", "Harbour ", f"  {ROWS[0][2]} "], *ROWS[1:]],
    "decomposed": retyped(lambda text: unicodedata.normalize("NFD", text)),
    "ligatures and soft hyphens": retyped(
        lambda t: t.replace("fi", "ﬁ").replace("port", "po\u00adrt")
    ),
    "curly quotes": retyped(lambda t: t.replace('"first"', "“first”").replace("'", "’")),
    "Penn quotes": retyped(lambda text: text.replace('"first"', "`` first ''")),
    "wrapped": retyped(lambda text: text.replace(" ", "\r\n", 2)),
}
LAYOUTS = {
    "title": [["My senses, 2nd draft"], [], HEADER, *ROWS],
    "empty rows": [[], HEADER, ["", "", ""], ROWS[0], [], *ROWS[1:], [" "]],
    "empty columns": [["", *row, ""] for row in [HEADER, *ROWS]],
    "header again": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
}
WRITERS = {
    "csv": delimited,
    "semicolons": lambda rows: delimited(rows, ";", "utf-8-sig", "\r\n"),
    "tabs": lambda rows: delimited(rows, "\t", "utf-16", "\r\n"),
    "xlsx": xlsx,
}
VARIANTS = {
    f"{writer}, {name}": write(rows)
    for writer, write in WRITERS.items()
    for name, rows in (CONTENTS | LAYOUTS).items()
} | {
    **{f"jsonl, {name}": jsonl(rows) for name, rows in CONTENTS.items()},
    **{
        f"jsonl, {e}": jsonl([HEADER, *ROWS], e, "\r\n\r\n")
        for e in ("utf-8-sig", "utf-16", "cp1252")
    },
    "cp1252": delimited([HEADER, *ROWS], ";", "cp1252"),
    "old Mac": delimited([HEADER, *ROWS], end="\r"),
    "sep line": b"sep=;\r\n" + delimited([HEADER, *ROWS], ";"),
    "typed commas": "".join(", ".join(row) + "\n" for row in [HEADER, *ROWS]).encode(),
    "typed tabs": "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS]).encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_every_way_of_saving_gives_the_clean_sheets_result(tmp_path, name):
    clean = delimited([HEADER, *ROWS])
    expected, _ = learned(tmp_path, clean)
    assert [forms[target] for _, _, forms, (target,) in expected] == ["port", "ports", "port"]
    assert learned(tmp_path, VARIANTS[name]) == (expected, [])
    assert tagged_text(tmp_path, VARIANTS[name]) == tagged_text(tmp_path, clean)


def test_russian_in_windows_1251_with_yo_and_stress(tmp_path):
    expected = learned(tmp_path, delimited([HEADER, *RUSSIAN]), "ru")
    assert len(expected[0]) == 2
    local = [["Слово", "Значение", "Пример"], *RUSSIAN]
    assert learned(tmp_path, delimited(local, ";", "cp1251"), "ru") == expected
    stressed = [[w, s, t.replace("ё", "е").replace("лук", "лу\u0301к")] for w, s, t in RUSSIAN]
    assert learned(tmp_path, delimited([HEADER, *stressed]), "ru") == expected


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *(
            (["sentence"], [f"A bank by the {mark} fell."])
            for mark in ("[banks]", "**banks**", "<b>banks</b>")
        ),
        (["sentence", "start", "end"], ["A bank by the banks fell.", 14, 19]),
        (["context", "positions"], ["A bank by the banks fell.", "14-18"]),
        (["left", "kwic", "right"], ["A bank by the", "banks", "fell."]),
    ],
)
def test_every_way_of_pointing_at_the_target(tmp_path, header, cells):
    for write in (delimited, xlsx, jsonl):
        found, _ = learned(
            tmp_path,
            write([["lemma", "sense", *header], ["bank", 1.0 if write is xlsx else 1, *cells]]),
        )
        assert found == [("bank", "1", ["A", "bank", "by", "the", "banks", "fell", "."], (4,))]


def test_a_form_in_a_column_of_its_own_is_trusted(tmp_path):
    rows = [
        ["lemma", "sense", "left", "word", "right"],
        ["colour", "a", "A colour or", "color", "."],
    ]
    assert learned(tmp_path, delimited(rows))[0][0][-1] == (3,)


def test_other_brackets_are_not_taken_for_the_target(tmp_path):
    ((*_, forms, (target,)),), _ = learned(
        tmp_path, delimited([HEADER, ["bank", "a", "It [sic] is a bank"]])
    )
    assert forms[target] == "bank"


def test_columns_can_be_named(tmp_path):
    content = delimited([["A", "B", "C"], *ROWS])
    assert len(learned(tmp_path, content, word="a", sense="B", sentence="C")[0]) == 3
    with pytest.raises(InputError, match=r"--word-column.*It begins: 'A,B,C'"):
        learned(tmp_path, content)


def test_rows_that_cannot_be_used_are_reported_by_number(tmp_path, caplog):
    bad = [
        ["port", "", "A port.", ""],
        ["port", "a", "A portion.", ""],
        ["port", "a", "A port.", "40-44"],
        ["port", "a", "The big port.", "0-3"],
    ]
    content = delimited([["Title"], [*HEADER, "span"], [*ROWS[0], ""], [], *bad])
    found, unused = learned(tmp_path, content)
    assert len(found) == 1
    causes = {int(place.rpartition(" ")[2]): cause for place, cause in unused}
    assert sorted(causes) == [5, 6, 7, 8]
    for row, phrase in {5: "no sense", 6: "not found", 7: "outside", 8: "point at 'The'"}.items():
        assert phrase in causes[row]
        assert f"row {row} is not used" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "It is empty"),
        (b"word,sense,sentence\n", "no row has"),
        (b'word,sense,sentence\na,b,"open\nc,d,"e"\n', "row 2: a quotation mark is never closed"),
        (b"sentence,word,sense\nYes, a port,port,x\n", "row 2: 4 cells under 3 headings"),
        (b"word,sense,Sense,sentence\na,b,c,a\n", "two columns are called"),
        (b'{"word": "a", "sense": "b", "text": "a"}\n{"word"\n', "line 2: not JSON"),
        (b'{"word": "a", "sense": "b", "text": "a"}\n[1]\n', "line 2: each line must be"),
        pytest.param(b'{"word": ' + b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(xlsx([HEADER, *ROWS])[:900], "damaged", id="cut workbook"),
        (b"%PDF-1.7", "this is a PDF"),
    ],
)
def test_a_sheet_that_is_unclear_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        learned(tmp_path, content)


def test_a_stray_quote_in_tsv_swallows_no_rows(tmp_path):
    content = b'word\tsense\ttext\nport\ta\t"Our port\nport\tb\tA port\nport\tc\tThe "port"\n'
    assert [sense for _, sense, *_ in learned(tmp_path, content)[0]] == ["a", "b", "c"]


def test_every_worksheet_is_read_or_reported(tmp_path, caplog):
    found, _ = learned(tmp_path, xlsx([["Notes"]], [HEADER, ROWS[0]], [HEADER, *ROWS[1:]]))
    assert len(found) == 3
    assert "the worksheet 'Sheet' has no header" in caplog.text


@pytest.mark.parametrize(
    ("member", "message"),
    [(b'<!DOCTYPE a [<!ENTITY e "x">]><a/>', "entities"), (b" " * 2_000_000, "unpacks to more")],
    ids=["entities", "bomb"],
)
def test_a_hostile_workbook_is_refused_and_nothing_is_unpacked(
    tmp_path, monkeypatch, member, message
):
    monkeypatch.setattr(archives, "LARGEST_UNPACKED", 1_000_000)
    content = io.BytesIO(xlsx([HEADER, *ROWS]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../escaped.xml", member)
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    with pytest.raises(InputError, match=message):
        learned(inner, content.getvalue())
    assert [path.name for path in tmp_path.rglob("*")] == ["inner", "sheet"]


@pytest.mark.parametrize(
    "prose",
    ["Meaning, context, and usage\nmatter, as, ever\n", "Text\nIt begins.\n", "1\tbank\n", "{a}"],
)
def test_prose_is_not_taken_for_a_table(tmp_path, prose):
    (tmp_path / "notes").write_text(prose)
    with open_bytes(tmp_path / "notes") as stream:
        assert recognise(stream, ReadOptions()) is Format.TEXT


@given(
    st.lists(st.lists(st.text("a1'=+-@\t\r\n\", ;"), min_size=3, max_size=3), max_size=4),
    st.sampled_from(",;\t"),
)
def test_cells_are_inert_when_written_and_the_same_when_read(rows, delimiter):
    # In TSV, a tab after a line break in a cell cannot be told from the next row.
    assume(
        delimiter != "\t" or not any(re.search("[\r\n].*\t|\t.*[\r\n]", "".join(r)) for r in rows)
    )
    escaped = [[as_text_cell(cell) for cell in row] for row in rows]
    live = [cell for row in escaped for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    assert all(re.fullmatch("[+-]1+(,1+)?", cell) for cell in live)
    lines = io.StringIO(delimited(escaped, delimiter, end="\r\n").decode(), newline="")
    assert [[from_text_cell(cell) for cell in row] for row in records(lines, delimiter, "")] == rows
