"""The same paragraphs in every format that is read, and a tagger that needs no model."""

import csv
import io
import json
import re
import tempfile
import zipfile
from dataclasses import replace
from email.message import EmailMessage
from html import escape
from pathlib import Path

import openpyxl

from polyseme.base.results import Prediction
from polyseme.base.text import Target
from polyseme.corpora.reading import read_for_tagging
from polyseme.formats import writers
from polyseme.formats.columns import ReadOptions

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def read(name, content, **options):
    """The sentences of a file, with its folder taken out of their sources."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        sentences = list(read_for_tagging(path, ReadOptions.of(**options), "en"))
    return [replace(s, source=s.source.removeprefix(folder)[1:]) for s in sentences]


def texts(name, content, **options):
    return [sentence.text for sentence in read(name, content, **options)]


def said(sentence):
    return {k: v for k, v in sentence.metadata.items() if k not in ("file", "folder")}


def tagged(sentences, sense="s%1"):
    """Every "bank" gets this sense."""
    for sentence in sentences:
        found = [(i, t) for i, t in enumerate(sentence.tokens) if t.form == "bank"]
        targets = tuple(Target((i,), "bank", "NOUN") for i, _ in found)
        about = ("bank", "bank", "NOUN", sense, "1-n", None, None, (), None, 0.75, (), "model")
        yield (
            replace(sentence, targets=targets),
            [Prediction(t.start, t.end, *about, ((t.start, t.end),), None) for _, t in found],
        )


def written(name, sentences, sense="s%1"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        writers.write(tagged(sentences, sense), path, writers.format_for(path))
        return path.read_bytes()


def delimited(rows, delimiter=",", encoding="utf-8", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue().encode(encoding)


def saved(workbook):
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def xlsx(*sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(workbook)


def parquet(columns):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(columns), content := io.BytesIO())
    return content.getvalue()


def docx(body, **other_parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {"document": body, **other_parts}.items():
            if "." in name:
                archive.writestr(f"word/{name}", xml)
            else:
                archive.writestr(f"word/{name}.xml", f'<w:part xmlns:w="{WORD}">{xml}</w:part>')
    return content.getvalue()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>\n'
        f"<text><body>{body}</body></text></TEI>"
    )


def clock(seconds, comma=","):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{comma}000"


def srt(cues, apart=1):
    times = ((n, clock(n * apart), clock(n * apart + 1)) for n in range(1, len(cues) + 1))
    return "".join(f"{n}\n{start} --> {end}\n{cues[n - 1]}\n\n" for n, start, end in times)


def vtt(cues, apart=1):
    return "WEBVTT\n\n" + srt(cues, apart).replace(",000", ".000")


def mail(text, cte="quoted-printable", charset="utf-8", subtype="plain"):
    message = EmailMessage()
    message["From"] = "ann@example.org"
    message.set_content(text, subtype, charset, cte)
    return message


def each(template, paragraphs, change=escape):
    return "".join(template.format(change(paragraph)) for paragraph in paragraphs)


def _rows(paragraphs):
    return [["id", "text"], *enumerate(paragraphs)]


def _conllu_words(paragraph):
    return "".join(f"{i}\t{w}" + "\t_" * 8 + "\n" for i, w in enumerate(paragraph.split(), 1))


SAVED_AS = {
    "a.txt": lambda ps: "\n\n".join(ps),
    "wiki_00": lambda ps: each('<doc id="1" title="T">\n{}\n</doc>\n', ps),
    "a.html": lambda ps: "<!DOCTYPE html><body>" + each("<p class=x>{}\n", ps),
    "a.docx": lambda ps: docx(each("<w:p>{}</w:p>", ps, run)),
    "a.xml": lambda ps: tei(each("<p>{}</p>\n", ps)),
    "a.md": lambda ps: each("{}\n\n", ps, lambda p: re.sub(r"([<&#.])", r"\\\1", p)),
    "a.eml": lambda ps: bytes(mail("\n\n".join(ps))),
    "a.srt": lambda ps: srt(list(map(escape, ps)), apart=9),
    "a.vtt": lambda ps: vtt(list(map(escape, ps)), apart=9),
    "a.csv": lambda ps: delimited(_rows(ps)),
    "a.tsv": lambda ps: "".join(f"{n}\t{text}\n" for n, text in _rows(ps)),
    "a.xlsx": lambda ps: xlsx(_rows(ps)),
    "a.jsonl": lambda ps: each("{}\n", [{"text": p} for p in ps], json.dumps),
    "a.json": lambda ps: json.dumps([{"text": p} for p in ps], indent=1, ensure_ascii=False),
    "a.parquet": lambda ps: parquet({"text": list(ps)}),
    "a.conllu": lambda ps: each("{}\n", ps, _conllu_words),
    "a.vert": lambda ps: each("<s>\n{}\n</s>\n", ps, lambda p: "\n".join(escape(p).split())),
}
