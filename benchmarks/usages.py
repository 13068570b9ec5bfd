"""Public sets for sense induction and semantic change, as sheets of uses.

They are looked for under POLYSEME_DATA: the archives in `usages`, and the rest in `lexsample`.
"""

import csv
import io
import lzma
import os
import random
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from polyseme.base.files import open_bytes
from polyseme.formats.columns import ReadOptions
from polyseme.formats.senseval import read_senseval
from polyseme.formats.sheet import SENSE_COLUMNS
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.word_search.queries import Spellings

Use = dict[str, Any]


def data(name: str) -> Path:
    path = Path(os.environ.get("POLYSEME_DATA", "."), name)
    if not path.exists():
        raise SystemExit(f"{path} is missing. docs/discovering.md says where it comes from.")
    return path


def members(archive: str, pattern: str) -> Iterator[tuple[re.Match[str], str]]:
    with tarfile.open(data(f"usages/{archive}.tar.xz")) as tar:
        for member in tar:
            if (name := re.search(pattern, member.name)) and (file := tar.extractfile(member)):
                yield name, file.read().decode()


def _table(text: str, quoting: int = csv.QUOTE_NONE) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(text, newline=""), delimiter="\t", quoting=quoting)


def _use(word: str, text: str, start: int, end: int, **others: str) -> Use:
    return {"word": word, "text": text, "start": start, "end": end, **others}


def semeval2010() -> Iterator[Use]:
    """The target is not marked, so the word's first occurrence in its sentence is taken."""
    ((_, key),) = members("semeval2010-wsi", r"keys/all\.key$")
    gold = {fields[1]: fields[2] for fields in map(str.split, key.splitlines())}
    for name, xml in members("semeval2010-wsi", r"test_data/\w+/(\w+)\.[nv]\.xml$"):
        word = name[1]
        matcher = Spellings([word], shipped_wordnet(), "en").matcher
        for use in etree.fromstring(xml.encode()):
            before, sentence, after = use.text or "", use[0].text, use[0].tail or ""
            found = [(match.start, match.end) for match in matcher.find(sentence)]
            # A few are misspelt, as in "figger".
            alike = [
                m.span() for m in re.finditer(rf"(?i)\b{word[:3]}\w*|\b{word[0]}a\w*", sentence)
            ]
            start, end = (len(before) + edge for edge in (found or alike)[0])
            yield _use(word, before + sentence + after, start, end, gold=gold[use.tag])


def senseval3(part: str = "train.gz") -> Iterator[Use]:
    with open_bytes(data(f"lexsample/senseval3/EnglishLS.{part}")) as stream:
        for row in read_senseval(stream, ReadOptions(), SENSE_COLUMNS):
            start = len(row["left"])
            if row["sense"] != "U":
                end = start + len(row["word"])
                yield _use(row["lemma"], row["sentence"], start, end, gold=row["sense"])


def _like_russe(text: str) -> Iterator[Use]:
    for row in _table(text, csv.QUOTE_MINIMAL):
        start, end = map(int, re.findall(r"\d+", row["positions"])[:2] or (0, 0))
        yield _use(row["word"], row["context"], start, end, gold=row["gold_sense_id"])


def russe(part: str = "train") -> Iterator[Use]:
    packed = data(f"lexsample/russe2018/bts-rnc/{part}.csv.xz").read_bytes()
    return _like_russe(lzma.decompress(packed).decode())


def russe_test() -> Iterator[Use]:
    return russe("test-solution")


def rutenten() -> Iterator[Use]:
    return _like_russe(lzma.decompress(data("usages/russe-rutenten.csv.xz").read_bytes()).decode())


def rudsi() -> Iterator[Use]:
    ((_, text),) = members("rudsi", r"\.tsv$")
    return _like_russe(text)


def _like_dwug(word: str, text: str) -> Iterator[Use]:
    for row in _table(text):
        start, end = map(int, row["indexes_target_token"].split(":"))
        yield _use(word, row["context"], start, end, period=row["grouping"])


def dwug() -> tuple[list[Use], dict[str, float]]:
    """The uses, and each word's graded change."""
    files = members("dwug-en", r"data/(\w+)/uses\.csv$")
    ((_, stats),) = members("dwug-en", r"stats/opt/stats_groupings\.csv$")
    gold = {row["lemma"]: float(row["change_graded"]) for row in _table(stats)}
    return [use for name, text in files for use in _like_dwug(name[1], text)], gold


def rushifteval(pair: int, part: str) -> tuple[list[Use], dict[str, float]]:
    """For one of the three pairs of periods. Its gold is relatedness, and so is negated."""
    ((_, scores),) = members("rushifteval", rf"annotated_{part}set\.tsv$")
    gold = {cells[0]: -float(cells[pair]) for cells in map(str.split, scores.splitlines())}
    files = members("rushifteval", rf"rushifteval{pair}/data/([^/]+)/uses\.csv$")
    return [u for name, text in files if name[1] in gold for u in _like_dwug(name[1], text)], gold


def grouped(uses: Iterable[Use], *keys: str) -> list[list[Use]]:
    groups = defaultdict(list)
    for use in uses:
        groups[tuple(use[key] for key in keys)].append(use)
    return list(groups.values())


def sampled(uses: Iterable[Use], most: int, *keys: str) -> list[Use]:
    rng = random.Random(0)
    return [use for own in grouped(uses, *keys) for use in rng.sample(own, min(most, len(own)))]
