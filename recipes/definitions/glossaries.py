"""Glossaries made from Wikipedia, as no open one has labelled uses.

A glossary's terms are unlike a dictionary's words: an abbreviation, or a product that is named by
a common word, says nothing by itself, and only its context tells what it is.
"""

import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from polyseme.definitions.passages import Passage
from recipes.definitions.sources import Citation, CitedWord

_ARTICLE = re.compile(r'<doc [^>]*title="([^"]+)">\n[^\n]*\n+(.*?)</doc>', re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[a-z)][.])\s+(?=[A-Z])|\n+")
_DEFINITION = re.compile(r"\b(?:is|are|was|were) ((?:an?|the) .{20,200}?)(?:[.;]|$)")
# Two or three longer words, between an article and whatever ends a noun phrase.
_PHRASE = re.compile(
    r"\b(?:the|an?) ((?:[A-Za-z]{4,} ){1,2}[A-Za-z]{4,})"
    r"(?=[,.]| (?:is|are|was|of|in|to|and|for|has|can|that)\b)"
)
_USES_OF_A_TERM = 3
_MOST_EXPANSIONS = 6


def _articles(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The title and the sentences of each, from WikiExtractor's output."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for title, text in _ARTICLE.findall(file.read()):
            yield title, _SENTENCE_END.split(text)


def _renamed(sentence: str, old: str, new: str) -> Passage:
    """`old` is in the sentence. The passage is round the first place that it had."""
    start = sentence.index(old)
    return Passage.around(sentence.replace(old, new), start, start + len(new)).cut()


def _abbreviated(sentence: str, phrase: str, initials: str) -> Passage:
    """One sentence in ten spells it out first, as a writer does at the first mention."""
    if len(sentence) % 10:
        return _renamed(sentence, phrase, initials)
    start = sentence.index(phrase) + len(f"{phrase} (")
    text = sentence.replace(phrase, f"{phrase} ({initials})", 1)
    return Passage.around(text, start, start + len(initials)).cut()


def abbreviations(wikipedia: Path, n_uses: int) -> list[CitedWord]:
    """Recurring phrases are replaced by their initials, and those that share them are rivals."""
    chance = random.Random(0)
    sentences_of: dict[str, list[str]] = defaultdict(list)
    for _, sentences in _articles(wikipedia):
        for sentence in sentences:
            for phrase in dict.fromkeys(_PHRASE.findall(sentence)):
                sentences_of[phrase].append(sentence)
    phrases = [phrase for phrase, own in sentences_of.items() if len(own) > _USES_OF_A_TERM]
    by_initials: dict[str, dict[str, str]] = defaultdict(dict)
    for phrase in chance.sample(phrases, len(phrases)):
        initials = "".join(word[0] for word in phrase.split()).upper()
        by_initials[initials][phrase.lower().removesuffix("s")] = phrase
    words = []
    for initials, rivals in by_initials.items():
        if len(rivals) > 1 and n_uses > 0:
            chosen = list(rivals.values())[: chance.randint(2, _MOST_EXPANSIONS)]
            chance.shuffle(chosen)
            citations = [
                Citation(_abbreviated(sentence, phrase, initials), place)
                for place, phrase in enumerate(chosen)
                for sentence in chance.sample(sentences_of[phrase], _USES_OF_A_TERM)
            ]
            words.append(CitedWord(initials, "NOUN", chosen, citations))
            n_uses -= len(citations)
    return words


def named_things(wikipedia: Path, hosts: Sequence[CitedWord], n_terms: int) -> list[CitedWord]:
    """An article's subject is renamed to one of the `hosts`, and so becomes one more sense of it.

    Its definition is from the article's first sentence, and its uses are from later ones.
    """
    chance = random.Random(0)
    terms = []
    for title, (first, *others) in _articles(wikipedia):
        uses = [it for it in others if re.search(rf"(?<!\w){re.escape(title)} [a-z]", it)]
        if (found := _DEFINITION.search(first)) and len(uses) >= _USES_OF_A_TERM:
            terms.append((title, found[1], chance.sample(uses, _USES_OF_A_TERM)))
    plain = [host for host in hosts if host.headword.isalpha() and len(host.definitions) < 5]
    n_terms, words = min(n_terms, len(plain)), []
    pairs = zip(chance.sample(terms, n_terms), chance.sample(plain, n_terms), strict=True)
    for (title, definition, uses), host in pairs:
        place, name = chance.randint(0, len(host.definitions)), host.headword.capitalize()
        definitions = [*host.definitions[:place], definition, *host.definitions[place:]]
        citations = [Citation(it, sense + (sense >= place)) for it, sense in host.citations]
        citations += [Citation(_renamed(sentence, title, name), place) for sentence in uses]
        words.append(CitedWord(host.headword, host.pos, definitions, citations))
    return words
