"""The cost of an index of English Wikipedia, and what it saves. Each time is of a whole process.

With --copies N, only every Nth paragraph is encoded, and a large index is made of N copies of
those. The copies lack the word that is asked about. Its real sentences are all added instead, so
its questions meet the true vocabulary, and their answers can be compared with the whole text's.
FOLDER keeps the texts and the indexes, so that the questions can be timed again.
"""

import argparse
import csv
import lzma
import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from measuring import POLYSEME, Usage, measure

WIKIPEDIA = Path(os.environ.get("POLYSEME_DATA", ""), "text", "enwiki.txt.xz")
WORD, LIKE = "state", "The country is a federation of nine [states]."
FORMS = re.compile(r"(?i)\bstat(?:e|es|ed|ing)\b")
QUESTIONS = {"count": ("--words", WORD), "search": ("--like", LIKE)}


def cost(usage: Usage) -> str:
    return f"{usage} ({usage.processor_seconds:.2f} s of processor time)"


def ratio(usage: Usage, other: Usage) -> str:
    by_processor = usage.processor_seconds / other.processor_seconds
    return f"{usage.seconds / other.seconds:.2f} by the clock, {by_processor:.2f} by processor time"


def write_sample(path: Path, stride: int) -> int:
    """Gives its number of words."""
    with lzma.open(WIKIPEDIA, "rt", encoding="utf-8") as lines, path.open("w", -1, "utf-8") as out:
        n_words = 0
        for n, line in enumerate(filter(str.strip, lines)):
            if line.startswith(("<doc", "</doc")):
                out.write(line * (stride == 1))
            elif n % stride == 0:
                out.write(f"{line}\n")
                n_words += len(line.split())
    return n_words


def write_lines(path: Path) -> None:
    """Every sentence that has the word."""
    from polyseme.formats.columns import ReadOptions
    from polyseme.languages.sentences import split_sentences
    from polyseme.uses.sources import sources_of

    (source,) = sources_of(WIKIPEDIA, ReadOptions())
    split = partial(split_sentences, sieve=lambda text, language: bool(FORMS.search(text)))
    lines = (s.text for s in source.sentences("en", split) if FORMS.search(s.text))
    path.write_text("\n\n".join(lines), "utf-8")


def write_copies(text: Path, index: Path, copies: int) -> None:
    """Through the index's own writer, and with the word counts of the whole of Wikipedia."""
    import polyseme
    from polyseme.file_jobs.indexing import PartEncoder, file_sentences, try_reading
    from polyseme.formats.columns import ReadOptions
    from polyseme.indexes.database import PER_FILE
    from polyseme.indexes.maker import Maker
    from polyseme.indexes.records import compressed
    from polyseme.indexes.writing import index_writer
    from polyseme.model import pipeline_of
    from polyseme.uses.census import Frequencies

    (folder := text.with_name("copies")).mkdir(exist_ok=True)
    files = [shutil.copy(text, folder / f"{n}.txt") for n in range(copies)]
    pipeline, frequencies = pipeline_of(polyseme.load()), Frequencies()
    with lzma.open(WIKIPEDIA, "rt", encoding="utf-8") as lines:
        for line in lines:
            frequencies.add(line)
    counts = [compressed([frequencies.counts, {}])]
    with index_writer(index, Maker.of(pipeline, index)) as writer:
        pending = writer.plan(files, [folder], ReadOptions(), try_reading, prune=False)
        batches = PartEncoder(pipeline).batches(file_sentences(pending[:1], "en", 0))
        parts = [part for batch in batches for part in batch]
        for part in parts:
            part.sentences = [s for s in part.sentences if not FORMS.search(s.text.decode())]
        for file in pending:
            shift = (file.id - pending[0].id) * PER_FILE
            writer.add(
                [
                    replace(
                        part,
                        file=file.id,
                        sentences=[
                            s._replace(id=s.id + shift, stretch=s.stretch + shift)
                            for s in part.sentences
                        ],
                        stretches={
                            id_ + shift: [file.name, *own[1:]]
                            for id_, own in part.stretches.items()
                        },
                        frequencies=counts.pop() if counts else compressed([{}, {}]),
                    )
                    for part in parts
                ]
            )
        writer.finish()


def build(folder: Path, copies: int) -> None:
    text, index = folder / "sample.txt", folder / "sample.index"
    n_words = write_sample(text, copies)
    index.unlink(missing_ok=True)
    tagging = measure(*POLYSEME, "tag", text, "-f", "jsonl")
    indexing = measure(*POLYSEME, "index", text, "-o", index)
    print(f"{n_words:,} words. tag: {cost(tagging)}. index: {cost(indexing)}")
    print(f"index / tag: {ratio(indexing, tagging)}")
    print(f"bytes a word: {index.stat().st_size / n_words:.0f}", flush=True)
    if copies > 1:
        build_large(text, copies)


def build_large(text: Path, copies: int) -> None:
    (large := text.with_name("copies.index")).unlink(missing_ok=True)
    write_copies(text, large, copies)
    write_lines(lines := text.with_name("lines.txt"))
    adding = measure(*POLYSEME, "index", lines, "-o", large)
    print(f"Adding {len(lines.read_bytes().split()):,} real words: {cost(adding)}")
    with closing(sqlite3.connect(large)) as db:
        n_words = sum(len(own.split()) for (own,) in db.execute("SELECT text FROM sentences"))
    print(f"{n_words:,} words in all. bytes a word: {large.stat().st_size / n_words:.0f}")


def answers(table: Path) -> list[tuple[str | None, ...]]:
    """Each sense with its count, or each line that was found."""
    with table.open(encoding="utf-8-sig", newline="") as rows:
        names = "sense", "count", "left", "right"
        return [tuple(map(row.get, names)) for row in csv.DictReader(rows)]


def ask(folder: Path, copies: int, from_text: list[str]) -> None:
    index = folder / ("copies.index" if copies > 1 else "sample.index")
    for command, flags in QUESTIONS.items():
        tables = [folder / f"{command}-{kind}.csv" for kind in ("index", "text")]
        quick = measure(*POLYSEME, command, index, *flags, "-o", tables[0])
        print(f"{command} of the index: {cost(quick)}", flush=True)
        if command in from_text:
            text = WIKIPEDIA if copies > 1 else folder / "sample.txt"
            slow = measure(*POLYSEME, command, text, *flags, "-o", tables[1])
            print(f"{command} of the text: {cost(slow)}. text / index: {ratio(slow, quick)}")
            print("The same answers:", answers(tables[0]) == answers(tables[1]), flush=True)
    print(f"--any-word: {cost(measure(*POLYSEME, 'search', index, '--like', LIKE, '--any-word'))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--only", choices=("build", "ask"))
    parser.add_argument("--from-text", nargs="*", choices=QUESTIONS, default=list(QUESTIONS))
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    if options.only != "ask":
        build(options.folder, options.copies)
    if options.only != "build":
        ask(options.folder, options.copies, options.from_text)


if __name__ == "__main__":
    main()
