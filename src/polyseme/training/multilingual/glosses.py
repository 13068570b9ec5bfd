"""A synset's definition and examples, as sentences in which one word is known to have it."""

from collections.abc import Iterator, Sequence

from polyseme.base.text import Sentence, Target, spaced_tokens
from polyseme.definitions.passages import Passage, example_passage
from polyseme.formats.dictionaries.records import SenseExample
from polyseme.inventories import Sense
from polyseme.inventories.wordnet import shipped_wordnet

_MOST_EXAMPLES = 2
# A definition has said what the word means by then.
_DEFINITION_REACH = 16


def illustrations(label: int) -> Iterator[Sentence]:
    """ "word - definition", as a dictionary's entry is read, and then the examples."""
    wordnet = shipped_wordnet()
    sense = wordnet.sense_of_label(label)
    words = tuple(word.replace("_", " ") for word in wordnet.words(label))
    definition = Passage.defining(words[0], wordnet.describe(sense).definition or "")
    examples = (example_passage(SenseExample(text), words) for text in wordnet.examples(sense))
    passages = [definition.cut(_DEFINITION_REACH), *list(filter(None, examples))[:_MOST_EXAMPLES]]
    return (_labelled(passage, sense) for passage in passages)


def _labelled(passage: Passage, sense: Sense) -> Sentence:
    """A multiword becomes one token, as in SemCor."""
    tokens, start, end = passage
    forms: Sequence[str] = (*tokens[:start], " ".join(tokens[start:end]), *tokens[end:])
    target = Target((start,), sense.lemma, str(sense.pos), gold=(sense.key,))
    return Sentence(" ".join(forms), spaced_tokens(forms), (target,))
