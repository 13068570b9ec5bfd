"""Text in which each word has its tag, as taggers write it: crane_NN or crane/NN."""

import io
import re
from collections.abc import Iterator

from polyseme.base.text import UPOS_TAGS, Sentence, Token
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import head_text, whole_lines
from polyseme.formats.structures import tag_on

# Text with no stop is cut at this many words.
LONGEST_SENTENCE = 2000
_SAMPLE = 2000
_WORD = re.compile(r"\S+")
_TAG = re.compile(r"[A-Za-z][A-Za-z\d$*+|-]{0,11}|-[A-Z]{3,4}-|[^\w\s]{1,3}(-[a-z]{2})?")
_STOP = re.compile(r"[.!?…]+")
_CLOSER = re.compile(r"[.!?…)\]”’»]+|''|-RRB-")
# The open classes of the Penn Treebank, the Brown Corpus and CLAWS. Other tags are worked out
# again, as these sets do not agree on them.
_OPEN_CLASSES = {
    "PROPN": re.compile(r"NNPS?|NP[S\d]?"),
    "NOUN": re.compile(r"NN[S\d]?"),
    "VERB": re.compile(r"VB[DGNPZ]?|VV[A-Z0]?"),
    "ADJ": re.compile(r"JJ[RST]?|AJ[0CS]"),
    "ADV": re.compile(r"RB[RST]?|RR[RT]?|AV0"),
}
# Those sets tag these words alike, whether or not they are auxiliaries and particles.
_UNDECIDED = re.compile(
    r"am|is|are|was|were|be|been|being|ha(s|ve|d|ving)|do(es)?|did|['’](s|m|re|ve|d)|not|n['’]t"
)


def _separator(head: str) -> str | None:
    """The separator that nearly every word has before its tag."""
    head = head[:_SAMPLE]
    for separator in filter(head.count, "_/"):
        words = [word for line in head.splitlines() if not tag_on(line) for word in line.split()]
        pairs = [_split(word, separator) for word in words]
        tags = [tag for _, tag in pairs if tag]
        # Names of files and variables have separators too, but no parts of speech after them.
        n_known = sum(bool(_universal("", tag)) for tag in tags)
        if len(tags) >= max(0.9 * len(words), 2) and n_known >= 0.15 * len(tags):
            return separator
    return None


def is_word_tags(head: str) -> bool:
    return _separator(head) is not None


def _split(word: str, separator: str) -> tuple[str, str]:
    form, _, tag = word.rpartition(separator)
    return (form.replace("\\/", "/"), tag) if form and _TAG.fullmatch(tag) else (word, "")


def _universal(form: str, tag: str) -> str | None:
    if tag in UPOS_TAGS:
        return tag
    # The Brown Corpus marks a word of a title or a headline: nn-tl, nn-hl.
    tag = re.sub(r"(-TL|-HL|-NC)+$", "", tag.upper())
    found = (pos for pos, tags in _OPEN_CLASSES.items() if tags.fullmatch(tag))
    return None if _UNDECIDED.fullmatch(form.lower()) else next(found, None)


def _has_sentence_lines(head: str, separator: str) -> bool:
    """Whether each line is a sentence, and the text is not wrapped."""
    lasts = [words[-1] for words in map(str.split, head.splitlines()) if words]
    return 2 * sum(bool(_CLOSER.fullmatch(_split(w, separator)[0])) for w in lasts) >= len(lasts)


def read_word_tags(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Sentence]:
    """Offsets count in the words alone, with a space between each two."""
    head = head_text(stream, options.encoding)
    separator = _separator(head) or max("_/", key=head.count)
    ends_at_lines = _has_sentence_lines(head, separator)
    tokens: list[Token] = []
    start, has_stopped, has_ended = 0, False, False
    for line in whole_lines(stream, options.encoding):
        if not line.strip() or tag_on(line):
            has_ended = True
            continue
        for word in _WORD.finditer(line):
            form, tag = _split(word[0], separator)
            has_ended |= has_stopped and not _CLOSER.fullmatch(form)
            if tokens and (has_ended or len(tokens) == LONGEST_SENTENCE):
                yield _sentence(tokens, stream.name)
                tokens, has_stopped = [], False
            tokens.append(Token(form, start, start + len(form), pos=_universal(form, tag)))
            start += len(form) + 1
            has_stopped, has_ended = has_stopped or bool(_STOP.fullmatch(form)), False
        has_ended = ends_at_lines
    if tokens:
        yield _sentence(tokens, stream.name)


def _sentence(tokens: list[Token], source: str) -> Sentence:
    text = " ".join(token.form for token in tokens)
    return Sentence(text, tuple(tokens), None, tokens[0].start, source)
