"""Prepare a sentence for the encoder, and then tag its parts of speech."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from polyseme.base.products import Matrix
from polyseme.base.text import WORD_BREAK, Script, Sentence, Token, plain_form, plain_forms
from polyseme.finders.english.matcher import LemmaRun, Matcher
from polyseme.finders.english.morphology import Morphology
from polyseme.finders.english.parse import (
    NOT_A_WORD,
    Parse,
    Shape,
    fixed_tags,
    is_headline,
    shapes_of,
    without_title_case,
)
from polyseme.finders.english.spelling import lookup_form
from polyseme.finders.english.untagging import joined_across_tags, without_tags
from polyseme.finders.tagger import Tag, Tagger
from polyseme.languages.markup import SIGN, is_language, may_have_tags
from polyseme.languages.tokens import cut_tokens

_COPULA = Tag("VERB", {"VERB": 1.0}, is_inflected=True, is_copula=True, inflection=1.0)
_TIME_OF_DAY = Tag("ADV", {"ADV": 1.0})
_IN_NO_LEMMA = "*"
_BREAK = re.compile(WORD_BREAK)
# WordNet has no function words, and these look like two words.
_COMPOUND_FUNCTION_WORD = re.compile(
    "(?:some|any|every|no)(?:thing|one|body)|(?:my|your|him|her|it|our|them|one)sel(?:f|ves)"
    "|(?:what|which|who|when|where)(?:ever|as|by|in)|with(?:out)|be(?:cause|side)|to(?:wards?)"
    "|(?:in|on|un)to|upon|an(?:other)|cannot|against|amongst"
)
_CONJUNCTIONS = ("and", "or", "to")
_BEFORE_INFINITIVE = {
    "will", "would", "can", "could", "shall", "should", "may", "might", "must", "'ll", "wo", "ca",
    "do", "does", "did", "to",
}  # fmt: skip
_TIMES_OF_DAY = {"am": "a.m.", "pm": "p.m."}


@dataclass(frozen=True, slots=True)
class _Script(Script):
    """Also keeps what was computed before encoding, for reuse after it.

    `source` is the sentence's tokens, and `places` are the positions of those that are no markup.
    The later fields describe only those.
    """

    source: tuple[Token, ...]
    places: list[int] | None
    tokens: tuple[Token, ...]
    shown: list[str]
    words: list[str]
    shapes: list[Shape]
    tags: list[Tag | None]
    matches: list[LemmaRun]


class Preprocessor:
    def __init__(self, tagger: Tagger, morphology: Morphology, matcher: Matcher) -> None:
        self._tagger, self._morphology, self._matcher = tagger, morphology, matcher

    def prepare(self, sentence: Sentence) -> Sentence:
        tokens = self._cut_at_line_ends(sentence)
        if may_have_tags(sentence.text) and not any(token.pos for token in tokens):
            tokens = joined_across_tags(tokens, self._is_word)
        return replace(sentence, tokens=tokens, script=self._script(sentence.text, tokens))

    def _cut_at_line_ends(self, sentence: Sentence) -> tuple[Token, ...]:
        """The tokeniser joins any word hyphenated at a line's end. "State-owned" is cut again."""
        if sentence.text.isprintable():
            return sentence.tokens
        tokens: list[Token] = []
        for token in sentence.tokens:
            found = None if token.pos or token.form.isprintable() else _BREAK.search(token.form)
            if found and self._is_two_words(token.form, found):
                low, high = (token.start + at for at in found.span())
                parts = cut_tokens([token], sorted({low, low + 1, high}))
                tokens += [part for part in parts if part.form.isprintable() and part.form.strip()]
            else:
                tokens.append(token)
        return tuple(tokens)

    def _is_two_words(self, form: str, found: re.Match[str]) -> bool:
        whole, entries = lookup_form(form), self._morphology.entries
        head, tail = lookup_form(form[: found.start()]), lookup_form(form[found.end() :])
        if entries(whole) or _COMPOUND_FUNCTION_WORD.fullmatch(whole) or form[:1].isupper():
            return False
        is_hyphen = found[0].startswith("-")
        return (is_hyphen and tail in _CONJUNCTIONS) or all(
            len(part) > 2 and entries(part) for part in (head, tail)
        )

    def _is_word(self, form: str) -> bool:
        return bool(self._morphology.entries(lookup_form(form)))

    def _script(self, text: str, tokens: tuple[Token, ...]) -> _Script:
        is_tagged = any(token.pos for token in tokens)
        if is_tagged or not may_have_tags(text):
            return self._plain_script(text, tokens, is_tagged)
        spoken, places = without_tags(tokens)
        plain = self._plain_script(text, spoken, is_tagged)
        shown, wanted = [""] * len(tokens), [False] * len(tokens)
        for place, form, is_wanted in zip(places, plain.forms, plain.wanted or (), strict=True):
            shown[place], wanted[place] = form, is_wanted
        return replace(plain, forms=shown, wanted=wanted, source=tokens, places=places)

    def _plain_script(self, text: str, tokens: tuple[Token, ...], is_tagged: bool) -> _Script:
        forms = [token.form for token in tokens]
        words, shown = list(map(lookup_form, forms)), plain_forms(forms)
        written = forms if text.isascii() else list(map(plain_form, forms))
        unspoken = set()
        if SIGN.search(text) and not is_tagged:
            unspoken = {i for i, form in enumerate(forms) if not is_language(form)}
            written = ["" if i in unspoken else form for i, form in enumerate(written)]
        if is_caseless := is_headline(written):
            shown = without_title_case(shown)
        tags: list[Tag | None] = [None] * len(tokens) if is_tagged else fixed_tags(shown)
        for i in unspoken:
            tags[i], words[i] = NOT_A_WORD, _IN_NO_LEMMA
        wanted = [tag is None for tag in tags]
        for i, word in enumerate(words):
            if word in _TIMES_OF_DAY and i and words[i - 1][-1:].isdigit() and not is_tagged:
                tags[i], words[i] = _TIME_OF_DAY, _TIMES_OF_DAY[word]
        matches = self._matcher.adjacent(tokens, words)
        for match in matches:
            wanted[match.tokens[0] : match.tokens[-1] + 1] = [True] * len(match.tokens)
        shapes = shapes_of(written, is_caseless=is_caseless)
        return _Script(shown, wanted, tokens, None, tokens, shown, words, shapes, tags, matches)

    def _script_of(self, sentence: Sentence) -> _Script:
        script = sentence.script
        if isinstance(script, _Script) and script.source is sentence.tokens:
            return script
        return self._script(sentence.text, sentence.tokens)

    def matches(self, sentence: Sentence) -> list[LemmaRun]:
        return self._script_of(sentence).matches

    def forms(self, sentence: Sentence) -> list[str]:
        """Of its tokens, without markup."""
        return [token.form for token in self._script_of(sentence).tokens]

    def parse(
        self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]
    ) -> list[tuple[Parse, list[LemmaRun]]]:
        scripts = list(map(self._script_of, sentences))
        vectors = [
            own if script.places is None else own[script.places]
            for script, own in zip(scripts, vectors, strict=True)
        ]
        fixed = chain.from_iterable(script.tags for script in scripts)
        unknown = [i for i, tag in enumerate(fixed) if tag is None]
        found = iter(self._tagger.tag_some(vectors, [script.shown for script in scripts], unknown))
        return [
            (_parse(script, [tag or next(found) for tag in script.tags], own), script.matches)
            for script, own in zip(scripts, vectors, strict=True)
        ]


def _parse(script: _Script, tags: list[Tag], vectors: Matrix) -> Parse:
    """Tags that came with the tokens, from a treebank or another pipeline, are kept."""
    for i, token in enumerate(script.tokens):
        if token.pos:
            tags[i] = replace(tags[i], pos=token.pos, chances={token.pos: 1.0})
        # Treebanks call the "is" of "it is red" an auxiliary, but it is the clause's only verb.
        if tags[i].is_copula and tags[i].pos == "AUX":
            tags[i] = _COPULA
        elif tags[i].pos == "VERB" and i and _is_infinitive(script.words, tags, i):
            tags[i] = replace(tags[i], is_inflected=False, inflection=0.0)
    return Parse(script.tokens, script.words, script.shapes, tags, vectors, script.places)


def _is_infinitive(words: list[str], tags: list[Tag], verb: int) -> bool:
    """The tagger takes the "saw" of "will saw" for the past tense that it nearly always is."""
    before = verb - 1 - (verb > 1 and words[verb - 1] in ("not", "n't", "never"))
    return (
        words[before] in _BEFORE_INFINITIVE
        and tags[before].pos in ("AUX", "PART")
        and not words[verb].endswith(("ed", "ing"))
    )
