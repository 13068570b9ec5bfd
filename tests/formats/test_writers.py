"""Sheets and JSON out, and the values that they carry."""

import csv
import datetime
import io
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_files import delimited, parquet, read, said, saved, tagged, written

from polyseme import InputError
from polyseme.base.results import marked_html
from polyseme.formats import writers
from polyseme.formats.writers import rows
from polyseme.formats.writers.rows import KINDS, rows_bytes, write_rows

HOSTILE = ["=1+1", "@A1", "-x", "#N/A", "'=a", "_x0041_", "\x01", "007", "1e5", "<&>", '"', "a\rb"]
cells = st.lists(st.sampled_from([*HOSTILE, "é", " ", ",", "\n", "-1.50"]), max_size=3).map("".join)


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(st.lists(cells, min_size=1, max_size=4))
def test_rows_read_back_as_they_were_written(kind, notes):
    content = rows_bytes([{"text": "So", "note": note, "n": -2.5} for note in notes], kind)
    assert list(map(said, read(f"a.{kind}", content))) == [{"note": n, "n": "-2.5"} for n in notes]


def test_text_is_never_a_formula_and_numbers_are_numbers():
    content = rows_bytes(
        [{"=a": text, "n": 1.5} for text in HOSTILE] + [{"n": float("nan")}], "xlsx"
    )
    first, second = openpyxl.load_workbook(io.BytesIO(content)).active.columns
    assert {cell.data_type for cell in first if cell.value} == {"s"}
    assert {cell.value for cell in second[1:]} <= {1.5, None}
    assert rows_bytes([{"=a": "=b", "n": -1}], "tsv") == b"'=a\tn\r\n'=b\t-1\r\n"
    assert rows_bytes([{"n": float("inf")}], "jsonl") == b'{"n": null}\n'


def test_a_table_with_no_rows_has_its_header_and_another_suffix_is_refused(tmp_path):
    write_rows([], tmp_path / "a.tsv", columns=["a", "b"])
    assert (tmp_path / "a.tsv").read_bytes() == b"a\tb\r\n"
    assert json.loads(rows_bytes([], "json")) == []
    with pytest.raises(InputError, match=r"\.csv, \.tsv, \.xlsx"):
        write_rows([], tmp_path / "a.ods")


def test_xlsx_loses_nothing_to_its_limits(monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 3)
    content = rows_bytes([{"text": f"A{n}"} for n in range(5)], "xlsx")
    assert len(openpyxl.load_workbook(io.BytesIO(content)).worksheets) == 3
    assert [sentence.text for sentence in read("a", content)] == [f"A{n}" for n in range(5)]
    with pytest.raises(InputError, match="32,767 characters"):
        rows_bytes([{"text": "a" * 40_000}], "xlsx")


def test_the_concordance_keeps_its_first_columns_and_then_the_inputs():
    sentences = read("a.csv", "group,text,n\nA,The bank.,-1.5\n")
    (row,) = csv_rows(written("out.csv", sentences))
    assert ",".join(row).startswith(
        "source,left,word,right,sense,confidence,lemma,pos,name,definition,basis,start,end,group,n,"
    )
    assert {"ili", "oewn", "fit", "query", "guessed", "polyseme group", "file"} < set(row)
    assert (row["group"], row["n"], row["confidence"]) == ("A", "-1.5", "0.750")


def test_values_come_out_as_they_went_in():
    line = '{"text": "A bank.", "big": 1e999, "label": 1.10, "in": [2.50], "gap": NaN}'
    sentences = read("a.jsonl", line)
    assert b'{"big": 1e999, "label": 1.10, "in": [2.50], "gap": null}' in written(
        "o.json", sentences
    )
    (row,) = csv_rows(written("out.csv", sentences))
    assert [row[name] for name in ("big", "label", "in", "gap")] == ["1e999", "1.10", "[2.50]", ""]
    assert said(read("o", written("o.xlsx", sentences), text_column="left")[0])["label"] == "1.10"


def test_a_workbook_is_read_as_the_spreadsheet_shows_it(caplog):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    day, moment = datetime.date(2024, 3, 5), datetime.datetime(2024, 3, 5, 9, 30)
    for row in (["word", "sense", "text"], ["bank", 1.1, "A"], [None, 1.1, "B"], [None, 1, "C"]):
        sheet.append(row)
    for row in (["port", day, "D"], ["port", moment, "=C2"], ["port", 1.255, "E"]):
        sheet.append(row)
    sheet["B3"].number_format, sheet["B7"].number_format = "#,##0.00_ ;-0.00", "0.00"
    sheet["B4"].number_format = "00"
    sheet.merge_cells("A2:A4")
    assert [tuple(said(sentence).values()) for sentence in read("a", saved(workbook))] == [
        *(("bank", sense) for sense in ("1.1", "1.10", "01")),
        *(("port", sense) for sense in ("2024-03-05", "2024-03-05 09:30:00", "1.255")),
    ]
    assert "such as C6, have no saved value" in caplog.text


@pytest.mark.needs("pyarrow")
def test_parquets_own_types_are_carried():
    columns = {"text": ["A bank."], "day": [datetime.date(2024, 3, 5)], "x": [[float("nan"), 2.5]]}
    line = json.loads(written("out.jsonl", read("a", parquet(columns))))
    assert line["columns"] == {"day": "2024-03-05", "x": [None, 2.5]}
    with pytest.raises(InputError, match="damaged"):
        read("a.parquet", parquet(columns)[:-20])


@pytest.mark.needs("pandas", "pyarrow")
@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
def test_pandas_reads_every_table(suffix):
    import pandas

    source = read(
        "a.csv", delimited([["year", "text"], [1999, 'The "bank",\tso.'], [2000, "bank"]])
    )
    content = io.BytesIO(written(f"out.{suffix}", source))
    if suffix in ("csv", "tsv", "xlsx"):
        separator = "," if suffix == "csv" else "\t"
        is_excel = suffix == "xlsx"
        frame = pandas.read_excel(content) if is_excel else pandas.read_csv(content, sep=separator)
        assert frame[["year", "start", "confidence"]].values.tolist() == [
            [1999, 5, 0.75],
            [2000, 0, 0.75],
        ]
        assert frame["left"][0] == 'The "'
    else:
        is_parquet, lines = suffix == "parquet", suffix == "jsonl"
        frame = (
            pandas.read_parquet(content) if is_parquet else pandas.read_json(content, lines=lines)
        )
        assert list(frame["text"]) == ['The "bank",\tso.', "bank"]
        assert [(t["sense"], t["ili"]) for own in frame["targets"] for t in own] == [
            ("s%1", None)
        ] * 2


def test_the_table_names_a_sense_by_its_word_and_says_when_none_fits():
    ((sentence, (target,)),) = tagged(read("a.txt", "A bank."))
    doubtful = replace(target, name="slope.n.01", own_name="bank.n.01", fit=0.0, guessed=True)
    writers.write([(sentence, [doubtful])], text := io.StringIO(), "table")
    assert "slope" not in text.getvalue()
    assert all(part in text.getvalue() for part in ("bank.n.01", "no listed sense fits", "guessed"))


@pytest.mark.parametrize(
    ("key", "confidence", "shown"),
    [
        ("bank%1:17:01::", 0.0, "0%"),
        ("bank%1:17:01::", 0.4, "40%"),
        ("bank%1:17:01::", 0.9, "only sense"),
        ("orilla#09213565-n", 0.82, "82%"),
        ("orilla#09213565-n", 0.97, "only sense"),
    ],
)
def test_an_only_sense_that_is_in_doubt_shows_its_confidence(key, confidence, shown):
    ((sentence, (target,)),) = tagged(read("a.txt", "A bank."))
    only = replace(target, sense=key, basis="only-sense", confidence=confidence, alternatives=())
    writers.write([(sentence, [only])], table := io.StringIO(), "table")
    assert f" {shown}" in table.getvalue()
    assert f"({shown})" in marked_html(sentence.text, 0, [only], lambda *shown: shown[-1])
