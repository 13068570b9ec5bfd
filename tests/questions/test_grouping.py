"""Dates, parts of values, and tables of metadata."""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.questions.grouping import Column, are_ordered, in_natural_order
from polyseme.questions.metadata_table import MetadataTable


@pytest.mark.parametrize(
    ("by", "value", "group"),
    [
        ("file:year", "news/1995-03-05_1430.txt", "1995"),
        ("file:year", "news/1996_article_2941.txt", "1996"),
        ("file:year", "news/1997_0007.txt", "1997"),
        ("file:year", "thesis2024/notes.txt", ""),
        ("file:month", "thesis2024/1990/03/a.txt", "1990-03"),
        ("file:month", "1990/03/1990_a.txt", "1990-03"),
        ("file:year", "1990s/1995.txt", "1995"),
        ("file:year", "110512.txt", ""),
        ("folder:decade", "2024/news1987", "1980s"),
        ("date:year", "Mon, 05 Mar 2018 10:00:00 +1000", "2018"),
        ("date:year", "2018-03-05T10:00:00+1100", "2018"),
        ("date:year", "2018-03-05 10:00:00.1234", "2018"),
        ("date:year", "03/04/1990", "1990"),
        ("date:month", "25.03.1990", "1990-03"),
        ("date:month", "March 5th, 1990", "1990-03"),
        ("date:century", "1790", "1700–1799"),
        ("date:century", "0975", "900–999"),
        ("date:month", "0975-03-15", "975-03"),
        ("date:year", "-0044-03-15", "-44"),
        ("date:decade", "-0044", "-50–-41"),
        ("date:year", "0000-00-00", ""),
        ("date:year", "0001-01-01 00:00:00", ""),
        ("date:year", "0001", "1"),
        ("date:year", "MDCCXLIX", "1749"),
        ("date:year", "M.DC.XXIIII.", "1624"),
        ("date:year", "MILD", ""),
        ("file:part2", "2024-x/1790-Washington-1.txt.gz", "Washington"),
        ("file:part-1", "a/1790-Washington-1.txt", "1"),
        ("file:part1:25years", "1790_1850.txt", "1775–1799"),
        ("code:/^(.)\\d/", "W2A-001", "W"),
        ("meta::genre", "news", "news"),
    ],
)
def test_a_value_gives_its_group(by, value, group):
    column = Column(by)
    assert column.value({column.name: value}) == group


def test_a_dash_before_a_late_year_is_an_open_range_and_is_noted_once(caplog):
    column = Column("date:year")
    years = [column.value({"date": value}) for value in ("-1990", "-1200", "-0800")]
    assert years == ["1990", "1200", "-800"]
    assert caplog.text.count("and not as BC") == 1


@given(
    st.dates(date(1500, 1, 1), date(2020, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%d/%m/%Y", "%d-%b-%Y"]),
    st.sampled_from(["{}", "{} 14:30", "report_{}_1430.txt"]),
)
def test_a_written_date_is_read_back(day, style, around):
    month = Column("date:month", date_order="dmy").value({"date": around.format(f"{day:{style}}")})
    assert month == f"{day:%Y-%m}"


@pytest.mark.parametrize(
    ("by", "values", "said"),
    [
        ("date:month", ["03/04/1990"], "--date-order"),
        ("date:month", ["03/04/1990", "25/04/1990", "04/25/1990"], "--date-order"),
        ("date:year", ["1850_1901"], "more than one date"),
        ("date:year", ["25/03/90"], "century"),
        ("date:month", ["1990", "spring"], "no month was found"),
        ("date:/(/", ["a"], "pattern is wrong"),
    ],
)
def test_what_is_ambiguous_is_refused(by, values, said):
    with pytest.raises(polyseme.InputError, match=said):
        Column(by).look_for([{"date": value} for value in values])


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("1990/article_1234.txt", "more than one date"),
        ("2020/03/1500.txt", "more than one date"),
        ("wsj_2941.txt", "still to come"),
    ],
)
def test_a_serial_number_is_no_year(name, said):
    with pytest.raises(polyseme.InputError, match=said):
        Column("file:year").value({"file": name})


def test_a_document_does_not_take_the_row_of_a_shorter_name():
    table = MetadataTable([{"file": "speech", "party": "Whig"}], ["file"])
    assert table.joined({"file": "a/speech.txt.gz"})["party"] == "Whig"
    assert "party" not in table.joined({"file": "a/speech.2.txt"})


def labelled(**columns):
    cells = zip(*columns.values(), strict=True)
    row = {"word": "bank", "text": "A bank.", "sense": "a"}
    return [row | dict(zip(columns, own, strict=True)) for own in cells]


def test_other_dates_or_an_option_settle_the_order_of_day_and_month(en_small):
    rows = labelled(date=["03/04/1990", "25/05/1990"])
    assert polyseme.count(rows, by="date:month", model=en_small).groups == ["1990-04", "1990-05"]
    told = polyseme.count(rows[:1], by="date:month", date_order="mdy", model=en_small)
    assert told.groups == ["1990-03"]


def test_a_period_may_be_typed_with_a_hyphen(en_small):
    options = {"by": "year:50years", "groups": "1950-1999,1800–1849", "model": en_small}
    found = polyseme.count(labelled(year=[1801, 1901, 1951]), **options)
    assert found.groups == ["1950–1999", "1800–1849"]


def test_metadata_is_joined_by_file_and_leftovers_are_named(cli, corpus):
    names = ["1900.txt", "old/1905", "OLD\\1910.txt", corpus / "new/2000.txt", "1066.txt"]
    rows = [f"{name};{'Whig' if n < 3 else 'Tory'}" for n, name in enumerate(names)]
    Path("table.csv").write_text("\n".join(["Our speeches;", "File;party", *rows]))
    options = ("--words", "bank", "--metadata", "table.csv", "--by", "party")
    answer = cli("count", corpus, *options, "--json").json
    uses = {own["group"]: own["uses"] for own in answer["words"][0]["senses"][0]["shares"]}
    assert uses == {"Tory": 3, "Whig": 9}
    notes = " ".join(answer["notes"])
    assert "no document matches 1 row: row 7 (1066.txt)" in notes
    assert "no value for 'party': 24 uses" in notes
    assert cli("count", corpus, *options, "-o", "table.csv").refused("also an input")


def test_metadata_is_joined_by_the_column_that_tells_rows_apart(en_small):
    rows = labelled(year=[1990] * 3, speaker=[7, 8, 8])
    table = [{"year": 1990, "speaker": 7.0, "sex": "f"}, {"year": 1990, "speaker": 8, "sex": "m"}]
    (sense,) = polyseme.count(rows, metadata=table, by="sex", model=en_small)["bank"].senses
    assert [(own.group, own.uses) for own in sense.shares] == [("f", 1), ("m", 2)]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ([{"speaker": "Bo", "sex": "f"}], "no row matches a document.*'Bo'.*'Al'"),
        ([{"name": "Al", "sex": "f"}], "needs a column.*speaker"),
        ([{"speaker": "Al", "sex": "f"}, {"speaker": "al", "sex": "m"}], "rows 1 and 2 both"),
    ],
)
def test_a_table_that_cannot_be_joined_says_why(en_small, table, said):
    with pytest.raises(polyseme.InputError, match=said):
        polyseme.count(labelled(speaker=["Al"]), metadata=table, by="sex", model=en_small)


@pytest.mark.parametrize(
    ("rising", "has_direction"),
    [
        (["-2", "-1", "1", "10"], True),
        (["0.5", "1.5", "10"], True),
        (["1990-03-25", "2000-01-04"], True),
        (["1800–1849", "1850–1899"], True),
        (["0.25", "0.5", "0.75"], False),
        (["25/03/1990", "01/04/2000"], False),
        (["12/1990", "01/2000"], False),
    ],
)
def test_groups_have_a_direction_only_in_their_true_order(rising, has_direction):
    groups = in_natural_order(rising[::-1])
    assert are_ordered(groups) == (groups == rising) == has_direction


def test_a_folder_may_hold_its_table_of_metadata(cli, en_small, caplog):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("We sat on the bank.")
    Path("texts/about.csv").write_text("file,party\na.txt,Whig\n")
    for data in ("texts", polyseme.index("texts", "a.index", model=en_small)):
        counts = polyseme.count(
            data, "bank", metadata="texts/about.csv", by="party", model=en_small
        )
        assert [(row["group"], row["uses"]) for row in counts.rows()] == [("Whig", 1)]
    assert caplog.text.count("about.csv is not read") == 2
    assert "stale" not in caplog.text


@pytest.mark.parametrize("option", [{"sense": "bank.n.01"}, {"sample": 1}])
def test_lines_that_tag_chose_do_not_pass_for_the_corpus(cli, en_small, option):
    Path("a.txt").write_text("We sat on the river bank. The bank lent us money.")
    en_small.tag_files("a.txt", "a.jsonl", **option)
    said = str(polyseme.count("a.jsonl", "bank", model=en_small))
    assert f"tag --{next(iter(option))}` chose" in said
    assert "no rates" in said


def test_periods_before_our_era_come_first():
    periods = ["-200–-101", "-100–-1", "0–99", "900–999", "1700–1799"]
    assert in_natural_order(set(periods)) == periods
    assert are_ordered(periods)
