"""How often the right sense is picked from a dictionary, and how fast a whole one is used.

    dictionaries.py accuracy [SET...] [--uses N] [--weights FOLDER]
    dictionaries.py examples [--uses N]
    dictionaries.py trained [--uses N]
    dictionaries.py speed

The data are in POLYSEME_DATA: the folder `dictionaries`, and NTREX's German for the speed.
`--weights` measures what `python -m recipes definitions` wrote, in place of the shipped weights.
"""

import argparse
import csv
import lzma
import os
import random
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import POLYSEME, measure
from sklearn.metrics import roc_auc_score

import polyseme
from polyseme.base.metrics import calibration_error
from polyseme.base.text import UNTAGGED, Sentence, Target, spaced_tokens
from polyseme.corpora.examples import example_vectors
from polyseme.definitions import weights
from polyseme.definitions.passages import Passage
from polyseme.definitions.scorer import default_model
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import token_vectors
from polyseme.finders import Mention
from polyseme.inventories import Inventory, Sense
from polyseme.model import pipeline_of
from polyseme.uses.use import Use

sys.path.insert(0, str(Path(__file__).parents[1]))
from recipes.definitions.material import ELEXIS, is_held_out
from recipes.definitions.sources import read_entries, read_rows

DATA = Path(os.environ.get("POLYSEME_DATA", ""))
LANGUAGES = {"wordsmyth": "en", "acronyms": "en", "webster": "en", "wiktionary-ru": "ru"}
LANGUAGES |= {f"elexis-{code}": code for code in ELEXIS}
COLUMNS = ("first", "method A", "polyseme", "top three", "cal. error", "fit AUC")
COLUMNS += ("as many", "one sense")
EXAMPLES_TAUGHT = 2
SPEED_SENTENCES, SPEED_ROUNDS = 300, 3


def show(name: str, cells: Iterable[object]) -> None:
    texts = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{name:14}", *(f"{text:>10}" for text in texts), flush=True)


def unpacked(folder: Path) -> Path:
    with tarfile.open(DATA / "dictionaries" / "labelled.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "labelled"


def accuracy(names: list[str], n_uses: int, folder: Path) -> None:
    labelled = unpacked(folder)
    show("", COLUMNS)
    table = []
    for name in names:
        table.append(figures(labelled / name, LANGUAGES[name], n_uses))
        show(name, table[-1])
    show("mean", np.mean(table, axis=0).tolist())


def figures(folder: Path, language: str, n_uses: int) -> list[float]:
    """The word is given, and its part of speech if the set has it."""
    rows = read_rows(folder / "dev.csv")
    rows = random.Random(1).sample(rows, min(n_uses, len(rows)))
    pipeline = pipeline_of(polyseme.load(inventory=folder / "dictionary.csv", language=language))
    lexicon, sentences, cases, gold = pipeline.lexicons.of(), [], [], []
    for row in rows:
        span, pos = (int(row["start"]), int(row["end"])), row.get("pos")
        use = Use(row["word"], row["text"], span, "", language=language, pos=pos)
        sentences.append(use.in_sentence())
    encoded = token_vectors(pipeline.encoder, sentences)
    for row, sentence, vectors in zip(rows, sentences, encoded, strict=True):
        (target,) = sentence.targets
        senses = lexicon.inventory.senses(target.lemma, target.pos)
        cases.append((sentence, Mention(target, senses), vectors))
        gold.append([sense.key for sense in senses].index(row["sense"]))

    def fits(offered: list[list[int]]) -> list[float]:
        narrowed = [
            (sentence, replace(it, candidates=tuple(it.candidates[i] for i in own)), vectors)
            for (sentence, it, vectors), own in zip(cases, offered, strict=True)
        ]
        return [judgement.fit for judgement in lexicon.definitions.judge(narrowed)]

    judged, chance = lexicon.definitions.judge(cases), random.Random(0)
    places = [
        np.argsort(-it.probabilities, kind="stable").tolist().index(right)
        for it, right in zip(judged, gold, strict=True)
    ]
    wrong = [
        [i for i in range(len(it.probabilities)) if i != right]
        for it, right in zip(judged, gold, strict=True)
    ]
    fitting = np.repeat([1, 0], len(gold))
    hidden = [it.fit for it in judged] + fits(wrong)
    # As in a glossary: the right sense alone, against one of the others alone.
    alone = fits([[right] for right in gold]) + fits([[chance.choice(own)] for own in wrong])
    # Hiding a sense leaves one fewer, which `fit` can see. Here the right one replaces a wrong one.
    pairs = zip(gold, wrong, strict=True)
    replaced = [sorted([right, *chance.sample(own, len(own) - 1)]) for right, own in pairs]
    as_many = fits(replaced) + hidden[len(gold) :]
    hits = np.equal(places, 0)
    return [
        np.equal(gold, 0).mean(),
        np.equal(method_a(cases, lexicon.inventory, language), gold).mean(),
        hits.mean(),
        np.less(places, 3).mean(),
        calibration_error([it.probabilities.max() for it in judged], hits),
        roc_auc_score(fitting, hidden),
        roc_auc_score(fitting, as_many),
        roc_auc_score(fitting, alone),
    ]


def method_a(cases: list, dictionary: Inventory, language: str) -> list[int]:
    """The use's point against the word's in "word - definition", with no further training."""
    pipeline = pipeline_of(polyseme.load(default_model(language), language="en"))

    def points(sentences: Iterable[Sentence]) -> np.ndarray:
        vectors = example_vectors(CachedEncoder(pipeline.encoder), sentences)
        return pipeline.parts.projection.transform(vectors)

    def defining(sense: Sense) -> Sentence:
        text = f"{sense.lemma} - {dictionary.describe(sense).definition}"
        forms, _, end = Passage.around(text, 0, len(sense.lemma))
        target = Target(tuple(range(end)), sense.lemma, UNTAGGED)
        return Sentence(" ".join(forms), spaced_tokens(forms), (target,))

    senses = list(dict.fromkeys(sense for _, it, _ in cases for sense in it.candidates))
    prototypes = dict(zip(senses, points(map(defining, senses)), strict=True))
    return [
        int(np.argmax([prototypes[sense] @ point for sense in it.candidates]))
        for (_, it, _), point in zip(cases, points(s for s, _, _ in cases), strict=True)
    ]


def examples(n_uses: int, folder: Path) -> None:
    """Of English Wiktionary's held-out words, the senses that have examples.

    `en-small` may have met the same words in Webster's, with that dictionary's definitions.
    Each sense's first example is shown, and up to two of its others are the test.
    """
    entries = read_entries(DATA / "dictionaries" / "wiktionary-en.jsonl.xz")
    senses, shown, tests = [], [], []
    for word in {word.headword.lower(): word for word in entries if is_held_out(word)}.values():
        by_sense = {}
        for passage, place in dict.fromkeys(word.citations):
            by_sense.setdefault(place, []).append(passage)
        if len(by_sense) < 2 or len(tests) >= n_uses or max(map(len, by_sense.values())) < 2:
            continue
        for place, (first, *others) in by_sense.items():
            row = {"word": word.headword, "sense": f"{word.headword}.{place + 1}"}
            senses.append(row | {"definition": word.definitions[place], "pos": word.pos})
            before, own, after = pieces(first)
            shown.append(senses[-1] | {"examples": f"{before}[{own}]{after}"})
            tests += [(row, pieces(passage)) for passage in others[:2]]

    def share_right(wsd: polyseme.Disambiguator) -> float:
        answers = (
            wsd.disambiguate(a + b + c, len(a), len(a + b), lemma=row["word"]).sense == row["sense"]
            for row, (a, b, c) in tests
        )
        return sum(answers) / len(tests)

    print(f"{len(tests):,} uses of {len({row['word'] for row in senses}):,} words")
    show("", ("dictionary", "train"))
    for name, rows in (("definitions", senses), ("one example", shown)):
        sheet = folder / f"{name}.csv"
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        lessons = [row | {"text": row["examples"]} for row in rows if "examples" in row] or rows
        lessons = [{key: it for key, it in row.items() if key != "examples"} for row in lessons]
        trained = polyseme.train(lessons, language="en", skip_bad_rows=True)
        show(name, map(share_right, (polyseme.load(inventory=sheet, language="en"), trained)))


def pieces(passage: Passage) -> tuple[str, str, str]:
    """The text before the word, the word, and the text after it. Brackets would mark a word."""
    tokens = [{"[": "(", "]": ")"}.get(token, token) for token in passage.tokens]
    before, after = tokens[: passage.start], tokens[passage.end :]
    word = " ".join(tokens[passage.start : passage.end])
    return " ".join([*before, ""]), word, " ".join(["", *after])


def trained_fit(n_uses: int, folder: Path) -> None:
    """`fit` of a model from `polyseme train`, which is not taught one sense of each word."""
    labelled, chance = unpacked(folder), random.Random(0)
    show("", ("uses", "untaught", "fit AUC"))
    for name in ("wordsmyth", "acronyms"):
        words, lessons, tests = {}, [], []
        for row in read_rows(labelled / name / "dev.csv"):
            words.setdefault(row["word"], {}).setdefault(row["sense"], []).append(row)
        for senses in words.values():
            common = [own for own in senses.values() if len(own) > EXAMPLES_TAUGHT]
            if len(common) > 1:
                hidden, *taught = chance.sample(common, len(common))
                lessons += [row for own in taught for row in own[:EXAMPLES_TAUGHT]]
                tests += [(row, 1) for own in taught for row in own[EXAMPLES_TAUGHT:]]
                tests += [(row, 0) for row in hidden]
        rows, is_taught = zip(*chance.sample(tests, min(n_uses, len(tests))), strict=True)
        wsd = polyseme.train(lessons, language="en", skip_bad_rows=True)
        fits = [
            wsd.disambiguate(it["text"], int(it["start"]), int(it["end"]), lemma=it["word"]).fit
            for it in rows
        ]
        show(name, (len(rows), is_taught.count(0), float(roc_auc_score(is_taught, fits))))


def speed(folder: Path) -> None:
    """The first run has an empty cache, so it compiles the dictionary and the encoder's graph."""
    dictionary, sentence = folder / "de.csv", folder / "sentence.txt"
    with lzma.open(DATA / "dictionaries" / "wiktionary-de.csv.xz") as file:
        dictionary.write_bytes(file.read())
    sentence.write_text("Sie saß auf einer Bank im Park und las die Zeitung.", "utf-8")
    with tarfile.open(DATA / "multilingual" / "ntrex.tar.xz") as archive:
        news = archive.extractfile("ntrex/NTREX-128/newstest2019-ref.deu.txt").read().decode()
    text = "\n\n".join(news.splitlines()[:SPEED_SENTENCES])
    (folder / "news.txt").write_text(text, "utf-8")
    os.environ["POLYSEME_CACHE"] = str(folder / "cache")
    options = ("--inventory", dictionary, "--language", "de")
    for name in ("first run", "second run"):
        print(f"one sentence, {name}: {measure(*POLYSEME, 'tag', sentence, *options)}", flush=True)
    usage = measure(*POLYSEME, "tag", folder / "news.txt", *options)
    print(f"{len(text.split()):,} words, with no entry cached: {usage}", flush=True)

    # Each round has a new model, so entries come from the disk, as in a user's later run.
    seconds = {"wordnet": [], "dictionary": []}
    for _ in range(SPEED_ROUNDS):
        for name, inventory in zip(seconds, (None, dictionary), strict=True):
            wsd = polyseme.load("multi", inventory=inventory, language="de", threads=1)
            wsd(sentence.read_text("utf-8"))
            began = time.process_time()
            wsd(text)
            seconds[name].append(time.process_time() - began)
    rates = {name: len(text.split()) / min(own) for name, own in seconds.items()}
    print(*(f"{name}: {rate:,.0f} words a second" for name, rate in rates.items()), sep="; ")
    print(f"ratio: {rates['dictionary'] / rates['wordnet']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("test", choices=["accuracy", "examples", "trained", "speed"])
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--uses", type=int, default=1000)
    parser.add_argument("--weights", type=Path, default=weights.FOLDER)
    arguments = parser.parse_args()
    weights.FOLDER = arguments.weights
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.test == "accuracy":
            accuracy(arguments.sets or list(LANGUAGES), arguments.uses, Path(scratch))
        elif arguments.test == "examples":
            examples(arguments.uses, Path(scratch))
        elif arguments.test == "trained":
            trained_fit(arguments.uses, Path(scratch))
        else:
            speed(Path(scratch))


if __name__ == "__main__":
    main()
