"""F1 on ALL and on its rare senses: polyseme, baselines, and other systems' published answers.

Give it models or key files to score in place of the built-in models.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import nltk
from measuring import BUILT_IN, all_sentences
from nltk.wsd import lesk

from polyseme.base.metrics import credits, score
from polyseme.base.text import Sentence, Target
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.formats.keys import read_keys
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.model import Disambiguator, pipeline_of
from polyseme.resources.datasets import catalogue
from polyseme.saved import storage
from polyseme.word_search.selection import EVERYTHING


def lesk_keys(sentence: Sentence, target: Target) -> list[str]:
    """Given the gold lemma, and its synsets with the gold part of speech, satellites included."""
    lemmas = nltk.corpus.wordnet.lemmas(target.lemma, LETTER_OF_POS[target.pos])
    synset = lesk(sentence.forms, target.lemma, synsets=[lemma.synset() for lemma in lemmas])
    return [lemma.key() for lemma in lemmas if lemma.synset() == synset][:1]


def answers_of(name: str, sentences: list[Sentence]) -> Mapping[str, Sequence[str]]:
    if Path(name).is_file():
        return read_keys(Path(name))
    tagged = EVERYTHING.tag(pipeline_of(Disambiguator.load(name)), sentences)
    return {p.id: [p.sense] for _, found in tagged for p in found}


def main(folder: Path) -> None:
    shutil.copytree(catalogue()["wordnet"].require(), folder / "corpora" / "wordnet")
    nltk.data.path.append(str(folder))
    sentences = all_sentences()
    targets = [(sentence, target) for sentence in sentences for target in sentence.targets]
    senses = storage.load(storage.locate(None))[0].inventory.senses
    systems = {name: answers_of(name, sentences) for name in sys.argv[1:] or BUILT_IN}
    systems |= {
        "first sense": {t.id: [senses(t.lemma, t.pos)[0].key] for _, t in targets},
        "NLTK's Lesk": {t.id: lesk_keys(sentence, t) for sentence, t in targets},
    }
    published = Path(os.environ.get("POLYSEME_DATA", ""), "allwords", "system-outputs")
    systems |= {path.name: read_keys(path) for path in sorted(published.glob("*"))}
    gold = {target.id: target.gold for _, target in targets}
    first = systems["first sense"]
    seen = {
        key for s in read_with_senses(corpus_path("semcor")) for t in s.targets for key in t.gold
    }
    subsets = {
        "ALL": gold,
        "not the first sense": {
            id_: keys for id_, keys in gold.items() if first[id_][0] not in keys
        },
        "not in SemCor": {id_: keys for id_, keys in gold.items() if seen.isdisjoint(keys)},
    }
    print("; ".join(f"{name}: {len(subset)}" for name, subset in subsets.items()))
    for name, answers in systems.items():
        figures = (score(credits(subset, answers)).f1 for subset in subsets.values())
        print(*(f"{100 * f1:5.1f}" for f1 in figures), name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
