"""Input past a limit is refused, in a process whose memory is capped."""

import gzip
import io
import json
import os
import re
import resource
import subprocess
import sys
import zipfile

import pytest
from saved_files import docx, parquet, read, run, tei

from polyseme import InputError, ResourceError
from polyseme.formats import archives
from polyseme.formats import parquet as parquet_reader

CAP = 600 << 20
# Gzip members can be joined, so each of these stands for 1 GiB that would not fit.
ENDLESS = {
    "a.vert": ("<s>\n", "a\n", "50,000 tokens"),
    "b.vert": ("<s>\n", "a", "longer than"),
    "c.vert": ("", "<!-- a -->" + " " * 999 + "\n", "characters"),
    "a.conllu": ("", "# a\n", "50,000 lines"),
    "b.conllu": ("", "# " + "a" * 9999 + "\n", "characters"),
    "a.json": ('[{"text": "', "a", "characters long"),
    "b.json": ('[{"text": "a", "b": ', "[", "nested too deeply"),
    "a.html": ("<p><!--", "a", "characters long"),
    "b.html": ("", "<div>", "nest over"),
    "a.tei": ("<TEI><text>", "<div>", "nest over"),
    "b.tei": ("<TEI><text>", "a", "a run of text|between two tags"),
    "wiki_00": ('<doc id="1">\n', "a b", "longer than"),
    "c.json": ('{"text": "a", "b": [', "[],", "characters long"),
    "c.tei": ('<!DOCTYPE TEI SYSTEM "a"><TEI><p>', "&eacute;", "between two tags"),
    "d.tei": ("<TEI><app><rdg>", "<hi>" + "a" * 99 + "</hi>", "a reading in <app>"),
    "a.md": ("", "*a ", "longer than"),
    "b.md": ("", "*a\n", "block of Markdown"),
    "a.srt": ("1\n00:00:01,000 --> 00:00:02,000\n", "a\n", "a cue is over"),
    "a.eml": ("From: a\n\n", "a", "bytes or"),
    "b.eml": ("From: a\n\n", "\n", "lines"),
}


def parts(count):
    return "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\na\n" * count + "--b--"


def nested(start, inside, end, depth):
    return start * depth + inside + end * depth


# Each limit, and a file that reaches a given size.
EXACT = {
    "cue.vtt": (100_000, lambda n: "WEBVTT\n\n" + "00:01.000 --> 00:02.000\n".ljust(n - 1, "a")),
    "block.md": (500_000, lambda n: "a" * n),
    "depth.md": (100, lambda n: ">" * (n - 1) + "a"),
    "bytes.eml": (1 << 25, lambda n: "From: a\n\na".ljust(n)),
    "lines.eml": (1_000_000, lambda n: "From: a\n\na" + "\n" * (n - 2)),
    "parts.eml": (500, parts),
    "depth.eml": (20, lambda n: "Content-Type: message/rfc822\n\n" * n + "From: a\n\na"),
    "value.json": (1 << 25, lambda n: '{"text": "a"'.ljust(n - 1) + "}\n"),
    "line.csv": (1 << 25, lambda n: "text\na\n" + " " * n + "\n"),
    "comment.html": (10_000_000, lambda n: f"a<!--{'a' * n}-->"),
    "depth.html": (10_000, lambda n: "<div>" * (n - 2) + "a" + "</div>" * n),
    "reading.tei": (1_000_000, lambda n: tei(f"<app><rdg>{'a'.ljust(n)}</rdg></app>")),
    "text.tei": (10_000_000, lambda n: f"<TEI>{'a'.ljust(n)}</TEI>"),
    "tag.html": (10_000_000, lambda n: f"a<b title='{'a' * n}'>"),
    "depth.tei": (256, lambda n: f"<TEI>{nested('<div>', 'a', '</div>', n - 1)}</TEI>"),
    "depth.docx": (256, lambda n: docx(nested("<w:p>", run("a"), "</w:p>", n - 3))),
    "depth.vert": (256, lambda n: "".join(f"<a{level}>\n" for level in range(n)) + "a\n"),
    "depth.json": (200, lambda n: '{"text": "a", "b": ' + nested("[", "", "]", n - 1) + "}"),
    "tokens.vert": (50_000, lambda n: "<s>\n" + "a\n" * n),
}
SCRIPT = """
import json, sys
from pathlib import Path
from polyseme import InputError
from polyseme.corpora.reading import ReadOptions, read_for_tagging
for path in Path(sys.argv[1]).iterdir():
    try:
        next(read_for_tagging(path, ReadOptions(), "en"))
        print(json.dumps([path.stem, "read"]))
    except InputError as error:
        print(json.dumps([path.stem, str(error)]))
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("endless")
    for name, (start, unit, _) in ENDLESS.items():
        repeated = gzip.compress(unit.encode() * ((1 << 23) // len(unit)), 6)
        (folder / f"{name}.gz").write_bytes(gzip.compress(start.encode()) + repeated * 128)
    for name, (limit, file) in EXACT.items():
        for side, size in (("at", limit), ("past", limit + 1)):
            content = file(size)
            content = content.encode() if isinstance(content, str) else content
            (folder / f"{side}-{name}.gz").write_bytes(gzip.compress(content, 1))
    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, folder],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        timeout=150,
    )
    return dict(map(json.loads, printed.splitlines()))


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_file_is_refused(refusals, name):
    assert re.search(ENDLESS[name][2], refusals[name])


@pytest.mark.parametrize("name", EXACT)
def test_a_limit_is_exact(refusals, name):
    assert refusals[f"at-{name}"] == "read"
    assert f"{EXACT[name][0]:,}" in refusals[f"past-{name}"]


def test_a_word_document_that_unpacks_too_large_or_has_entities_is_refused(monkeypatch):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", " " * 5000 + '<!DOCTYPE a [<!ENTITY e "x">]><a/>')
    with pytest.raises(InputError, match="entities"):
        read("a.docx", content.getvalue())
    monkeypatch.setattr(archives, "LARGEST_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read("a.docx", docx(" " * 1000))


@pytest.mark.needs("pyarrow")
def test_parquet_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(InputError, match="nested"):
        read("a.parquet", parquet({"text": ["a"], "b": [json.loads("[" * 51 + "1" + "]" * 51)]}))
    monkeypatch.setattr(parquet_reader, "LARGEST_UNPACKED", 1000)
    with pytest.raises(InputError, match="row group"):
        read("a.parquet", parquet({"text": ["a" * 2000]}))


def test_parquet_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ResourceError, match="'parquet' extra"):
        read("a.parquet", b"PAR1\0")
