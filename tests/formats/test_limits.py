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
from saved_files import docx, parquet, read, tei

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
    "a.tei": ("<TEI><text>", "<div>", "malformed XML|nest over"),
    "b.tei": ("<TEI><text>", "a", "malformed XML"),
    "wiki_00": ('<doc id="1">\n', "a b", "longer than"),
}
SCRIPT = """
import json, sys
from pathlib import Path
from polyseme import InputError
from polyseme.corpora.reading import ReadOptions, read_for_tagging
for path in Path(sys.argv[1]).iterdir():
    try:
        next(read_for_tagging(path, ReadOptions(), "en"))
    except InputError as error:
        print(json.dumps([path.stem, str(error)]))
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("endless")
    for name, (start, unit, _) in ENDLESS.items():
        repeated = gzip.compress(unit.encode() * ((1 << 23) // len(unit)), 6)
        (folder / f"{name}.gz").write_bytes(gzip.compress(start.encode()) + repeated * 128)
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


def test_nesting_past_a_limit_is_refused():
    deep = {
        "a.json": '{"text": "a", "b": ' + "[" * 300 + "]" * 300 + "}",
        "a.vert": "".join(f"<a{n}>\n" for n in range(300)) + "a\n",
        "a.docx": docx("<w:p>" * 300 + "</w:p>" * 300),
        "a.xml": tei("<div>" * 300 + "</div>" * 300),
    }
    for name, content in deep.items():
        with pytest.raises(InputError, match=r"nested|structures are open|depth"):
            read(name, content)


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
