"""WordNet's glosses as a corpus."""

from collections.abc import Iterator

from polyseme.base.text import Sentence, Target, spaced_tokens
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.languages.tokens import tokenize


def read_glosses(files: WordNetFiles) -> Iterator[Sentence]:
    """ "its , words - its definition" for each synset, in the order of their labels.

    The first target is the whole sentence, and the others are the synset's words.
    """
    for letter, synset in files.every_synset():
        lemmas, pos = [lemma for lemma, _ in synset.words], POS_OF_LETTER[letter]
        listed = [word for lemma in lemmas for word in (lemma.replace("_", " "), ",")]
        forms = [*listed[:-1], "-", *(token.form for token in tokenize(synset.definition))]
        whole = Target(tuple(range(len(forms))), lemmas[0], pos)
        words = (Target((2 * number,), lemma, pos) for number, lemma in enumerate(lemmas))
        yield Sentence(" ".join(forms), spaced_tokens(forms), (whole, *words))
