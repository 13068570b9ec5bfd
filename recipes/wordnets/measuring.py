"""Measure each language from raw text, for `polyseme languages`."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import polyseme
from polyseme.base.results import Prediction
from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.linking import known_label
from polyseme.inventories.shipped import MEASURED, wordnet_of
from polyseme.model import Disambiguator
from recipes.wordnets.held_out import HeldOut, halves, read_held_out, remembering
from recipes.wordnets.treebanks import GoldWord, language_of, untrained_sentences

_N_WORDS = 500


class ListedWord(NamedTuple):
    text: str
    gold: GoldWord
    lemma: str
    labels: set[int]


def listed_words(treebank: Path) -> list[ListedWord]:
    """The first nouns, verbs and adjectives whose lemma the shipped wordnet lists."""
    wordnet = wordnet_of(language_of(treebank))
    listed = (
        ListedWord(sentence.text, word, senses[0].lemma, {sense.label for sense in senses})
        for sentence in untrained_sentences(treebank)
        for word in sentence.words
        if word.pos in ("NOUN", "VERB", "ADJ")
        and (senses := [s for lemma in word.lemmas for s in wordnet.senses(lemma, word.pos)])
    )
    return list(islice(listed, _N_WORDS))


def answers_at(
    model: Disambiguator, places: Sequence[tuple[str, int, int]]
) -> Iterator[list[Prediction]]:
    """For each span of a text, the answers with a sense that overlap it."""
    texts = list(dict.fromkeys(text for text, _, _ in places))
    documents = dict(zip(texts, model.stream(texts), strict=True))
    for text, start, end in places:
        targets = (target for target in documents[text].targets if target.sense)
        yield [it for it in targets if any(a < end and start < b for a, b in it.spans)]


def is_entry_of(word: ListedWord, answer: Prediction) -> bool:
    """It has the word's lemma or one of its synsets, or is a longer entry that holds the word."""
    ours, theirs = spelling(answer.lemma), spelling(word.lemma)
    is_longer = answer.end - answer.start > word.gold.end - word.gold.start and theirs in ours
    is_multiword = len(answer.spans) > 1 or " " in answer.lemma
    has_synset = known_label(str(answer.synset)) in word.labels
    return ours == theirs or is_multiword or (not answer.guessed and (has_synset or is_longer))


def entries_found(model: Disambiguator, words: Sequence[ListedWord]) -> list[bool]:
    answers = answers_at(model, [(it.text, it.gold.start, it.gold.end) for it in words])
    return [
        any(is_entry_of(word, answer) for answer in own)
        for word, own in zip(words, answers, strict=True)
    ]


def agreements(model: Disambiguator, sentences: Sequence[HeldOut]) -> list[bool]:
    """Whether each aligned word gets the synset that the English model gave its translation."""
    words = [(it, word) for it in sentences for word in it.words]
    answers = answers_at(model, [(it.text, *it.spans[word.token]) for it, word in words])
    return [
        any(known_label(str(answer.synset)) == word.labels[0] for answer in own)
        for (_, word), own in zip(words, answers, strict=True)
    ]


def measure_languages(held_out: Path, labelled: Sequence[Path], output: Path) -> None:
    """`labelled` are treebanks, and test sets with names such as semeval2013-es.data.xml."""
    sentences, codes = read_held_out(held_out), {path: _code_of(path) for path in labelled}
    lines = [f'"model": {json.dumps(Disambiguator.load("multi").name)}']
    for code in sorted({*sentences, *codes.values()}):
        own = [path for path in labelled if codes[path] == code]
        lines.append(f'"{code}": {json.dumps(_figures(code, sentences.get(code, ()), own))}')
    (output / MEASURED).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _code_of(path: Path) -> str:
    return language_of(path) if ".conllu" in path.suffixes else path.name.partition(".")[0][-2:]


def _figures(code: str, sentences: Sequence[HeldOut], labelled: Sequence[Path]) -> dict[str, Any]:
    model = remembering(Disambiguator.load("multi", language=code))
    figures: dict[str, Any] = {}
    if sentences:
        figures["agreement"] = round(mean(agreements(model, halves(sentences)[1])), 3)
    for path in labelled:
        if ".conllu" in path.suffixes:
            figures["entries"] = round(mean(entries_found(model, listed_words(path))), 3)
        else:
            recall = polyseme.evaluate(model, path, raw=True).recall
            figures.setdefault("recall", {})[path.name.partition(".")[0]] = round(recall, 3)
    return figures
