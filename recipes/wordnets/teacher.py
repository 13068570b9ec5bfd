"""The senses of the English side of translations, as an English model reads them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from polyseme.base.locations import cache_folder
from polyseme.base.progress import stage
from polyseme.inventories.linking import known_label
from polyseme.languages.tokens import tokenize
from polyseme.model import Disambiguator
from recipes.wordnets.translations import Pair

# An everyday sentence is tagged only if it has a word that was met less often than this.
_ENOUGH_USES = 3
_LEAST_CHANCE = 0.05
_WORD = re.compile(r"[a-z]+")

Meaning = dict[int, float]
"""The chance of each synset, by its label. A function word has none."""


class EnglishWord(NamedTuple):
    form: str
    meaning: Meaning


class Teacher:
    """Tagging every sentence takes long, so in the others a word means what it usually does."""

    def __init__(self, model: Disambiguator, pairs: Iterable[Pair]) -> None:
        self._tagged = dict(_tagged(model, _worth_tagging(list(pairs))))
        totals: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        uses: Counter[str] = Counter()
        for words in self._tagged.values():
            for form, meaning in words:
                uses[form] += 1
                for label, chance in meaning.items():
                    totals[form][label] += chance
        self._usual = {
            form: {label: p for label, n in own.items() if (p := n / uses[form]) >= _LEAST_CHANCE}
            for form, own in totals.items()
        }

    def read(self, text: str) -> list[EnglishWord]:
        if text not in self._tagged:
            forms = (token.form.lower() for token in tokenize(text))
            self._tagged[text] = [EnglishWord(form, self._usual.get(form, {})) for form in forms]
        return self._tagged[text]


def _worth_tagging(pairs: list[Pair]) -> list[str]:
    """Sentences with many translations come first."""
    chosen = dict.fromkeys(pair.english for pair in pairs if pair.is_news or pair.is_held_out)
    uses: Counter[str] = Counter()
    for text, _ in Counter(pair.english for pair in pairs).most_common():
        words = _WORD.findall(text.lower())
        if text in chosen or any(uses[word] < _ENOUGH_USES for word in words):
            chosen[text] = None
            uses.update(words)
    return list(chosen)


def _tagged(model: Disambiguator, texts: list[str]) -> Iterator[tuple[str, list[EnglishWord]]]:
    """The answers are kept in the cache as they come, so a stopped run goes on from there."""
    path = cache_folder("teacher") / f"{model.name}.jsonl"
    lines = path.read_text("ascii").split("\n")[:-1] if path.exists() else []
    answers = dict(map(json.loads, lines))
    missing = [text for text in texts if text not in answers]
    with stage("Tagging the English", len(missing)) as advance, path.open("a") as file:
        for text, document in zip(missing, model.stream(missing), strict=True):
            answers[text] = []
            for it in (target for target in document.targets if target.sense):
                ranked = [(it.synset, it.confidence or 0)]
                ranked += [(other.synset, other.confidence) for other in it.alternatives]
                likely = [(synset, round(p, 2)) for synset, p in ranked if p >= _LEAST_CHANCE]
                answers[text].append((it.spans, likely))
            print(json.dumps([text, answers[text]]), file=file, flush=True)
            advance(1)
    labels = {name: known_label(name) for name in _synsets(answers.values())}
    for text in texts:
        spans = [
            (start, end, {label: p for name, p in likely if (label := labels[name]) is not None})
            for own, likely in answers[text]
            for start, end in own
        ]
        words = [
            EnglishWord(it.form.lower(), next((m for a, b, m in spans if a <= it.start < b), {}))
            for it in tokenize(text)
        ]
        yield text, words


def _synsets(answers: Iterable[list[tuple[object, list[tuple[str, float]]]]]) -> set[str]:
    return {name for targets in answers for _, likely in targets for name, _ in likely}
