"""Which words may get a sense: not function words, particles or auxiliaries."""

from polyseme.finders.english.parse import CONTENT_TAGS, Parse
from polyseme.finders.english.spelling import CONTRACTED_VERBS

# Treebanks tag these as adverbs, but they only ask, connect or negate.
_FUNCTION_ADVERBS = {"how", "when", "where", "why", "whenever", "wherever", "not", "n't", "as"}
_AUXILIARIES_BEFORE_TO = {"have", "has", "had", "having", "going", "ought"}
_AUXILIARIES_WITH_TO = {"gonna", "gotta", "hafta"}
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


def _is_lexical(parse: Parse, i: int) -> bool:
    word = parse.words[i]
    if parse.tags[i].is_particle or word in _NEVER:
        return False
    if word in _AUXILIARIES_BEFORE_TO and parse.words[i + 1 : i + 2] == ["to"]:
        return parse.tags[i + 1].pos != "PART"
    return word.isalpha() or any(map(str.isalpha, word))
