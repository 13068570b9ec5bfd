"""Gather a user's rows into an inventory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from polyseme.base.text import plain_form
from polyseme.base.words import WordKey, folded, word_key
from polyseme.formats.sheet import SenseRecord
from polyseme.inventories import Description, Inventory
from polyseme.inventories.glossary import Entry, Glossary
from polyseme.inventories.sense_keys import is_sense_key
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages.word_matcher import WordMatcher
from polyseme.uses.use import Use


def build_glossary(
    records: Sequence[SenseRecord],
    examples: Sequence[Use],
    language: str,
    base: Inventory | None,
) -> Glossary:
    """A word's senses are ordered by their number of examples. Those of the base are not added."""
    shown = Counter((word_key(use.lemma), folded(use.label)) for use in examples)
    words: dict[WordKey, dict[str, list[SenseRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        words[word_key(record.word)][folded(record.sense)].append(record)
    entries = []
    for key, senses in words.items():
        word = _usual_spelling(record.word for own in senses.values() for record in own)
        for label in sorted(senses, key=lambda label: -shown[key, label]):
            own = senses[label]
            sense = _usual_spelling(record.sense for record in own)
            definition = next((record.definition for record in own if record.definition), None)
            if (base and base.named(word, sense)) or not (definition or shown[key, label]):
                continue
            pos = next((record.pos for record in own if record.pos), None)
            about = Description(own[0].synset, synonyms=own[0].synonyms, definition=definition)
            # A corrected concordance keeps WordNet's keys, and so should keep their descriptions.
            if is_sense_key(sense) and (found := shipped_wordnet().sense(sense)):
                pos, about = found.pos, shipped_wordnet().describe(found)
            entries.append(Entry(word, sense, pos, about))
    forms = {form: record.word for record in records for form in record.forms}
    forms |= _unruly_forms(examples, language)
    return Glossary(entries, language, forms, base)


def _usual_spelling(spellings: Iterable[str]) -> str:
    """The commonest, and of equals the one with the fewest capitals."""
    counts = Counter(spellings)
    return min(counts, key=lambda text: (-counts[text], sum(map(str.isupper, text))))


def _unruly_forms(examples: Iterable[Use], language: str) -> dict[str, str]:
    """Forms that the user marked and that the lemmatiser would miss."""
    forms = {plain_form(use.form): use.lemma for use in examples}
    return {
        form: word
        for form, word in forms.items()
        if len(word_key(form)) == len(word_key(word))
        and not WordMatcher([word], language, {}).find(form)
    }
