"""Where a row's headword is in its text. Every command that reads a sheet asks here."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from polyseme.base.text import UNSPACED
from polyseme.base.words import WordKey, folded, units, word_key
from polyseme.formats.sheet import MarkedText
from polyseme.languages.readings import readings_in
from polyseme.languages.word_matcher import WordMatcher
from polyseme.uses.use import Span

logger = logging.getLogger(__name__)

# The share of their letters that two spellings of a word have in common, as "banke" and "bank".
_LEAST_LIKENESS = 0.6
_FEWEST_ROWS_OF_A_NAME = 3
_REPORTED_IN_FULL, _NAMED = 10, 200


@dataclass(frozen=True, slots=True)
class Location:
    """With no `span`, the row cannot be used and `doubt` is the cause. Else it is a caution."""

    span: Span | None
    doubt: str = ""


def locate(word: str, texts: Sequence[MarkedText], matcher: WordMatcher) -> list[Location]:
    """A location for each of one headword's texts. `matcher` finds the word's inflections.

    A headword that is in none of several texts, each of which points at a word, is only a name for
    those rows, such as "item 7". What they point at is then taken as it is.
    """
    found = [_location(word, text, matcher) for text in texts]
    is_name = len(texts) >= _FEWEST_ROWS_OF_A_NAME and not any(
        location.span or matcher.find(text.text)
        for location, text in zip(found, texts, strict=True)
    )
    if not is_name:
        return found
    doubt = f"{word!r} is in none of its rows, so the word at the offsets is taken"
    return [
        Location(span, doubt) if (span := _pointed_at(text)) else location
        for location, text in zip(found, texts, strict=True)
    ]


def _location(word: str, marked: MarkedText, matcher: WordMatcher) -> Location:
    text, pointed = marked.text, _pointed_at(marked)
    is_column = marked.given_by == "column"
    # Searching a long paragraph is slow, and a word that has a column of its own is not in doubt.
    if is_column and pointed and (within := matcher.find(text[slice(*pointed)])):
        return Location((pointed[0] + within[0].start, pointed[0] + within[0].end))
    found = [(match.start, match.end) for match in matcher.find(text)]
    if agreed := [span for span in found if any(_overlap(span, mark) for mark in marked.spans)]:
        return _first(word, agreed)
    if is_column and pointed:
        return Location(pointed)
    form = text[slice(*pointed)] if pointed else ""
    if marked.given_by == "offsets":
        # With no lemmatiser, there is no telling an irregular form from another word.
        may_be_a_form = form and (matcher.matches_strings or _resembles(form, word, matcher))
        if found or not may_be_a_form:
            return Location(None, f"its offsets point at {form!r}, and not at {word!r}")
    if found:
        # Any marks were ordinary brackets.
        return _first(word, found)
    if pointed:
        is_plain = marked.given_by == "marks" and _resembles(form, word, matcher)
        return Location(pointed, "" if is_plain else f"{form!r} is taken for a form of {word!r}")
    return Location(
        None,
        f"{word!r} was not found in {text.strip()[:60]!r}. "
        "Put [brackets] round the form that it has there",
    )


def _first(word: str, spans: Sequence[Span]) -> Location:
    doubt = f"{word!r} occurs more than once, and the first is taken. To choose, mark just one: "
    return Location(spans[0], f"{doubt}[{word}]" if len(spans) > 1 else "")


def _pointed_at(marked: MarkedText) -> Span | None:
    """Files disagree on whether an end offset is inclusive, so a span grows to whole words."""
    if not marked.spans:
        return None
    text, span = marked.text, marked.spans[0]
    if UNSPACED.search(text, *span):
        return span
    touched = [(start, end) for _, start, end in units(text) if _overlap((start, end), span)]
    return (touched[0][0], touched[-1][1]) if touched else None


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _resembles(form: str, word: str, matcher: WordMatcher) -> bool:
    """As an old spelling does, a compound that holds the word, or one part of a multiword."""
    return any(
        (len(part) > 2 and part in reading)
        or SequenceMatcher(None, part, reading).ratio() >= _LEAST_LIKENESS
        for unit in word_key(form)
        for reading in matcher.readings(unit)
        for part in word_key(word)
    )


def same_word(word: str) -> WordKey:
    """Alike for headwords that were only typed differently: "bank", "BANK" and "bank."."""
    return word_key(word.rstrip(".,;:"))


def usual_spellings(typed: Iterable[str]) -> dict[str, str]:
    """Each headword, as most of that word's rows type it. Of equals, the one in lower case."""
    counts = Counter(typed)
    usual: dict[WordKey, str] = {}
    for word in sorted(counts, key=lambda word: (-counts[word], sum(map(str.isupper, word)))):
        usual.setdefault(same_word(word), word)
    return {word: usual[same_word(word)] for word in counts}


def shared_lemmas(forms: Iterable[str], language: str) -> dict[str, str]:
    """For a concordance that names no headword: each form, as the lemma that most rows share."""
    counts, readings = Counter(forms), readings_in(language)
    possible = {form: readings(form) if readings else {folded(form)} for form in counts}
    shared: Counter[str] = Counter()
    for form, lemmas in possible.items():
        shared.update(dict.fromkeys(lemmas, counts[form]))
    written = {folded(form) for form in counts}

    def lemma_of(form: str) -> str:
        # A form that is written is preferred to a stem that the lemmatiser only guessed.
        best = min(possible[form], key=lambda w: (-shared[w], w not in written, -len(w), w))
        return form if best == folded(form) else best

    return {form: lemma_of(form) for form in counts}


def report(doubts: Iterable[tuple[str, Location]]) -> None:
    """Warns of each place that has a doubt: of the first in full, and of the rest by name."""
    by_outcome = defaultdict(list)
    for place, location in doubts:
        if location.doubt:
            by_outcome[location.span is not None].append((place, location.doubt))
    for is_used, own in by_outcome.items():
        for place, doubt in own[:_REPORTED_IN_FULL]:
            logger.warning("%s%s: %s.", place, "" if is_used else " is not used", doubt)
        if rest := [place for place, _ in own[_REPORTED_IN_FULL:]]:
            outcome = "are used with such a doubt" if is_used else "are not used"
            logger.warning("%s more rows %s: %s.", f"{len(rest):,}", outcome, _listed(rest))


def _listed(places: Sequence[str]) -> str:
    """As in: a.csv, row 3, 4, 9; b.csv, row 2."""
    numbers = defaultdict(list)
    for place in places[:_NAMED]:
        file, _, number = place.rpartition(" ")
        numbers[file].append(number)
    named = "; ".join(f"{file} {', '.join(own)}" for file, own in numbers.items())
    return named + ", …" * (len(places) > _NAMED)
