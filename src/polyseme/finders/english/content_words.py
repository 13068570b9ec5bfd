"""Which words may get a sense: not function words, particles or auxiliaries."""

from polyseme.finders.english.parse import CONTENT_TAGS, Parse
from polyseme.finders.english.spelling import CONTRACTED_VERBS

# Treebanks tag these as adverbs, but they only ask, connect or negate.
_FUNCTION_ADVERBS = {"how", "when", "where", "why", "whenever", "wherever", "not", "n't", "as"}
_AUXILIARIES_BEFORE_TO = {"have", "has", "had", "having", "going", "ought"}
_AUXILIARIES_WITH_TO = {"gonna", "gotta", "hafta"}
_SHORTEST_NUMBER = len("two")
_NEVER = _FUNCTION_ADVERBS | _AUXILIARIES_WITH_TO


def may_be_content_word(parse: Parse, i: int) -> bool:
    tag = parse.tags[i]
    if tag.pos in CONTENT_TAGS:
        return is_content_word(parse, i)
    is_doubted = tag.chances[tag.pos] < 0.95 or parse.words[i] in CONTRACTED_VERBS
    return (
        is_doubted
        and any(tag.chances.get(pos, 0) >= 0.05 for pos in CONTENT_TAGS)
        and _is_lexical(parse, i)
    )


def is_content_word(parse: Parse, i: int) -> bool:
    return parse.tags[i].pos in CONTENT_TAGS and _is_lexical(parse, i)


def borrowed_pos(parse: Parse, i: int) -> str | None:
    """WordNet's part of speech for "not" and for a number in words, which treebanks set apart.

    SemCor gives nine in ten of these a sense, but at most one in four of "all", "some" or "no".
    """
    word, tag = parse.words[i], parse.tags[i]
    if parse.tokens[i].pos or parse.shapes[i] in ("title", "upper"):
        return None
    if word == "not":
        return "ADV"
    if tag.pos != "NUM" or not word.isalpha() or len(word) < _SHORTEST_NUMBER:
        return None
    # Without a noun, as in "one of them", it is a pronoun.
    following = [own.pos for own in parse.tags[i + 1 : i + 2]]
    return "ADJ" if word != "one" or following in (["NOUN"], ["ADJ"]) else None


def _is_lexical(parse: Parse, i: int) -> bool:
    word = parse.words[i]
    if parse.tags[i].is_particle or word in _NEVER:
        return False
    if word in _AUXILIARIES_BEFORE_TO and parse.words[i + 1 : i + 2] == ["to"]:
        return parse.tags[i + 1].pos != "PART"
    return word.isalpha() or any(map(str.isalpha, word))
