import csv
import gzip
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import miniatures
import pytest
from lxml import html

from polyseme.encoders.onnx_network import OnnxNetwork

SHORE, FIRM = "we see the river mud bank .", "we see the money loan bank ."
CONLLU = """# newdoc id = a

# sent_id = 1
1-2\twe've\t_\t_\t_\t_\t_\t_\t_\t_
1\twe\twe\tPRON\tPRP\tCase=Nom\t3\tnsubj\t_\t_
2\t've\thave\tAUX\t_\t_\t3\taux\t_\t_
3\tgive\tgive\tVERB\t_\t_\t0\troot\t_\t_
3.1\tx\t_\t_\t_\t_\t_\t_\t_\t_
4\tup\tup\tADP\t_\t_\t3\tcompound:prt\t_\t_
5\triver\triver\tNOUN\t_\t_\t3\tobj\t_\tSpaceAfter=No|Sense=old

# sent_id = 2
1\tthe\tthe\tDET\t_\t_\t0\troot\t_\t_

# the end
"""


@pytest.fixture
def tag(cli, tiny):
    return lambda *arguments: cli("tag", "-m", tiny.sheet_model, *arguments)


def test_offsets_are_code_points_with_line_ends_untouched(tag):
    text = f"😀 One.\r\n\r\n{SHORE}\r\n\r\n{FIRM}"
    Path("a.txt.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    result = tag("a.txt.gz", "-f", "jsonl")
    assert [text[line["start"] :].startswith(line["text"]) for line in result.lines] == [True] * 3
    assert [(text[t["start"] : t["end"]], t["sense"]) for t in result.targets] == [
        ("bank", "shore"),
        ("bank", "firm"),
    ]


def test_standard_input(tiny):
    command = [sys.executable, "-m", "polyseme", "tag", "-m", tiny.sheet_model, "-f", "jsonl"]
    line = json.loads(subprocess.check_output(command, input=f"id,text\n7,{SHORE}\n".encode()))
    assert (line["source"], line["columns"], line["targets"][0]["sense"]) == (
        "<stdin>:2",
        {"id": "7"},
        "shore",
    )


def test_folders_are_read_in_order_and_other_files_reported(tag):
    Path("d/sub").mkdir(parents=True)
    for name, text in {
        "d/b.txt": FIRM,
        "d/sub/c": SHORE,
        "d/a.md": SHORE,
        "d/.hidden": FIRM,
        "d/x.png": "\0",
    }.items():
        Path(name).write_text(text)
    result = tag("d", "-f", "jsonl")
    assert [line["source"] for line in result.lines] == ["d/a.md", "d/b.txt", "d/sub/c"]
    assert "such as x.png" in result.err


def test_a_table_gives_a_line_for_each_row_and_keeps_its_columns(tag):
    Path("t.csv").write_text(f'Year;Body;word\n1999;" One. {SHORE}";=x\n2000;;y\n')
    first, second = tag("t.csv", "-f", "jsonl").lines
    (target,) = first["targets"]
    assert first["text"][target["start"] : target["end"]] == "bank"
    assert (first["source"], first["columns"]) == ("t.csv:2", {"Year": "1999", "word": "=x"})
    assert (second["targets"], second["columns"]["Year"]) == ([], "2000")
    (row,) = csv.DictReader(io.StringIO(tag("t.csv", "-f", "csv").out))
    assert (row["word"], row["input word"], row["Year"]) == ("bank", "'=x", "1999")
    assert tag("t.csv", "--text-column", "Story").refused("t.csv", "'Story'")


def test_among_several_files_a_named_column_is_for_the_sheets(cli, tag):
    from polyseme.formats.columns import ReadOptions
    from polyseme.uses.sources import sources_of

    Path("mix").mkdir()
    Path("mix/a.csv").write_text(f"year,comment\n1999,{SHORE}\n")
    Path("mix/b.txt").write_text(FIRM)
    Path("mix/c.txt").write_text(f"year\tcomment\n1999\t{SHORE}\n")
    Path("mix/d.txt").write_text(f"Comment\n{FIRM}\n")
    result = tag("mix", "--text-column", "comment", "-f", "jsonl")
    assert (result.code, [line["text"] for line in result.lines]) == (0, [SHORE, FIRM] * 2)
    sources = sources_of("mix", ReadOptions.of("comment"))
    assert [source.is_table for source in sources] == [True, False, True, True]
    assert cli("index", "mix", "-o", "mix.index", "--text-column", "comment").code == 0
    assert tag("mix/b.txt", "--text-column", "comment").refused("no header row")


def test_jsonl_documents_are_named_by_id(tag):
    Path("d").write_text(json.dumps({"id": "a7", "story": FIRM, "meta": {"n": [1]}}))
    (line,) = tag("d", "--text-column", "story", "-f", "jsonl").lines
    assert (line["source"], line["columns"]["meta"], len(line["targets"])) == (
        "d#a7",
        {"n": [1]},
        1,
    )


def test_conllu_changes_only_misc_and_retags_to_itself(cli):
    Path("t").write_text(CONLLU)
    assert cli("tag", "t", "-o", "once.conllu").code == 0
    once = Path("once.conllu").read_text()
    changed = [(a, b) for a, b in zip(CONLLU.split("\n"), once.split("\n"), strict=True) if a != b]
    assert [a.rpartition("\t")[0] for a, _ in changed] == [
        b.rpartition("\t")[0] for _, b in changed
    ]
    verb, noun = (line.rpartition("\t")[2].split("|") for _, line in changed)
    assert (verb[0].partition("%")[0], verb[-1]) == ("Sense=give_up", "SenseTokens=3,4")
    assert noun[:2] == ["SpaceAfter=No", "Sense=river%1:17:00::"]
    assert cli("tag", "once.conllu", "-f", "conllu").out == once
    assert cli("tag", "t", "-f", "conllu", "--words", "bank").out == CONLLU


def test_text_written_as_conllu_reads_back(tag):
    assert tag("-t", "we see the river, mud\nbank.", "-o", "t.conllu").code == 0
    (line,) = tag("t.conllu", "-f", "jsonl").lines
    assert (line["text"], line["targets"][0]["sense"]) == ("we see the river, mud bank.", "shore")


def test_every_token_of_new_conllu_has_a_lemma_and_a_tag(cli):
    lines = cli("tag", "-t", "He gave it up, and didn't see Jo.", "-f", "conllu").out.splitlines()
    words = [tuple(line.split("\t")[2:4]) for line in lines if line[:1].isdigit()]
    assert lines[0].startswith("# newdoc")
    assert not any("_" in word for word in words)
    assert {("he", "PRON"), ("give", "VERB"), ("not", "PART"), ("Jo", "PROPN")} < set(words)


def test_keys_and_raganato_output_can_be_scored_and_read(cli, tiny):
    corpus = miniatures.write_corpus(Path("c.data.xml"), n=20, seed=5)
    cli("tag", corpus, "-m", tiny.model, "-f", "keys", "-o", "answers")
    expected = cli("evaluate", corpus, "-m", tiny.model, "--json").json["f1"]
    assert cli("score", "c.gold.key.txt", "answers", "--json").json["f1"] == expected > 0.9
    cli("tag", "-t", SHORE, "-m", tiny.model, "-f", "raganato", "-o", "new.data.xml")
    assert cli("evaluate", "new.data.xml", "-m", tiny.model, "--json").json["f1"] == 1
    assert cli("tag", corpus, "-m", tiny.model, "-o", "c.xml").refused("gold keys")
    assert cli("tag", corpus, corpus, "-m", tiny.model, "-f", "keys").refused("also has the id")


def test_words_limits_targets_and_skips_other_sentences_unencoded(cli, tiny, monkeypatch):
    rows, job = [], OnnxNetwork.job

    def noted(network, blocks, kept):
        rows.extend(row for block in blocks for row in block)
        return job(network, blocks, kept)

    monkeypatch.setattr(OnnxNetwork, "job", noted)
    result = cli(
        "tag",
        "-t",
        f"{SHORE}\n\nwe see the mice\n\nwe see money",
        "-m",
        tiny.model,
        "-f",
        "jsonl",
        "--words",
        "Bank,bnak",
    )
    assert ([t["lemma"] for t in result.targets], len(result.lines), len(rows)) == (["bank"], 1, 1)
    assert "no senses for 'bnak'" in result.err


def test_words_finds_what_plain_tagging_finds(cli):
    text = "He gave it up. The mice fled. Two attorneys general came. An e-mail arrived. She slept."
    words = ["give_up", "mouse", "attorney_general", "e-mail"]
    plain = cli("tag", "-t", text, "-f", "jsonl").targets
    expected = [t | {"query": t["lemma"]} for t in plain if t["lemma"] in words]
    assert len(expected) == 4
    assert cli("tag", "-t", text, "-f", "jsonl", "--words", ",".join(words)).targets == expected


def test_min_confidence_abstains(tag):
    (sure,) = tag("-t", SHORE, "-f", "jsonl", "--min-confidence", 0.5).targets
    (unsure,) = tag("-t", SHORE, "-f", "jsonl", "--min-confidence", 1).targets
    assert (sure["sense"], unsure["sense"], unsure["alternatives"][0]["sense"]) == (
        "shore",
        None,
        "shore",
    )
    assert tag("-t", SHORE, "-f", "keys", "--min-confidence", 1).out == ""


def test_the_page_keeps_markup_as_text_and_counts_senses(tag):
    text = '<script>alert("x")</script> & <b>'
    page = html.fromstring(tag("-t", f"{text}\n\n{SHORE}\n\n{FIRM}\n\n{FIRM}", "-f", "html").out)
    assert page.xpath("//p[@dir]")[0].text_content() == text
    assert not page.xpath("//script | //*[@src or @href]")
    assert [row.text_content().strip() for row in page.xpath("//aside//tr")] == ["2firm", "1shore"]
    assert page.xpath("//mark/@data-sense")[1].startswith("firm (")


@pytest.mark.parametrize("output_format", ["table", "jsonl", "csv", "conllu", "html"])
def test_terminal_escapes_stay_text(tiny, output_format):
    ours, theirs = pty.openpty()
    text = "we see \x1b]0;owned\x07 \x9b2J [red]the bank"
    command = [
        sys.executable,
        "-m",
        "polyseme",
        "tag",
        "-m",
        tiny.sheet_model,
        "-t",
        text,
        "-f",
        output_format,
    ]
    with subprocess.Popen(command, stdout=theirs):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # Linux's way of saying that the terminal has closed.
            pass
    os.close(ours)
    assert b"owned" in shown
    assert b"[red]" in shown
    assert not any(code.encode() in shown for code in ("\x1b]", "\x07", "\x9b"))


def test_definitions_need_no_wordnet_on_the_machine(cli, monkeypatch):
    monkeypatch.delenv("POLYSEME_DATA", raising=False)
    result = cli("tag", "-t", "The spring broke in the old watch.", "-f", "jsonl")
    senses = [sense for target in result.targets for sense in (target, *target["alternatives"])]
    assert len(senses) > 50 and result.err == ""
    assert all(sense["definition"] and sense["supersense"] for sense in senses)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["missing.txt"], "missing.txt: no such file"),
        (["bad.xml"], "bad.xml, line 2: malformed XML"),
        (["ok.txt", "-m", "en-huge"], "Unknown model 'en-huge'"),
        (["ok.txt", "-o", "ok.txt"], "also an input"),
        (["ok.txt", "-o", "no/such.csv"], "does not exist"),
        (["ok.txt", "-f", "raganato"], "-o NAME.data.xml"),
        (["ok.txt", "-f", "parquet"], "-o NAME.parquet"),
        (["ok.txt", "--workers", "2"], "needs --ray"),
        (["ok.txt", "-o", "out.ods"], ".xlsx"),
        (["ok.txt", "-f", "csv", "-o", "out.xlsx"], "does not write .xlsx"),
        (["ok.txt", "--input-format", "pdf"], "lines"),
        (["ok.txt", "--ray"], "-o FOLDER"),
    ],
)
def test_a_mistake_gives_one_message(tag, arguments, phrase):
    Path("ok.txt").write_text(SHORE)
    Path("bad.xml").write_text("<corpus><text>\n</corpus>")
    assert tag(*arguments).refused(phrase)
    assert Path("ok.txt").read_text() == SHORE


def test_help_imports_no_numerical_library():
    script = "import sys, polyseme.cli; print({'numpy', 'numba', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [("uvicorn", ["serve"], "serve"), ("ray", ["train", "x", "-o", "m", "--ray"], "ray")],
)
def test_a_missing_extra_prints_its_install_command(cli, monkeypatch, module, arguments, extra):
    for name in [name for name in sys.modules if name.startswith((module, "polyseme.server"))]:
        monkeypatch.delitem(sys.modules, name)
    # Importing the package again would leave another in its place for later tests.
    monkeypatch.delattr("polyseme.server", raising=False)
    monkeypatch.setitem(sys.modules, module, None)
    assert cli(*arguments).refused(f"pip install '.[{extra}]'")
