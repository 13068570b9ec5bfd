"""Gather a user's rows into an inventory."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from polyseme.base.text import plain_form
from polyseme.base.words import WordKey, folded, word_key
from polyseme.finders.capitals import is_another_word
from polyseme.formats.sheet import SenseRecord
from polyseme.inventories import Description, Inventory
from polyseme.inventories.glossary import Entry, Glossary
from polyseme.inventories.sense_keys import is_sense_key
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.word_matcher import WordMatcher
from polyseme.uses.use import Use

logger = logging.getLogger(__name__)

_NAMED = 8


def build_glossary(
    records: Sequence[SenseRecord],
    examples: Sequence[Use],
    language: str,
    base: Inventory | None,
) -> Glossary:
    """The user's inventory, with each word's commonest sense first. `base`'s are not repeated."""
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
    forms |= _irregular_forms(examples, language)
    return Glossary(entries, language, forms, base, _cased(entries, examples, language))


def _cased(entries: Sequence[Entry], examples: Sequence[Use], language: str) -> list[str]:
    """Terms such as IT and Slack, which are other words without their capitals.

    An example or a definition that writes one in lower case shows that its capital is only style.
    """
    lowered = {word_key(use.lemma) for use in examples if use.form.islower()}
    for entry in entries:
        if entry.word.istitle() and entry.word.lower() in (entry.about.definition or "").split():
            lowered.add(word_key(entry.word))
    nouns_have_capitals = language_named(language).capitalises_nouns
    cased = [
        word
        for word in dict.fromkeys(entry.word for entry in entries)
        if word_key(word) not in lowered
        and not (nouns_have_capitals and word.istitle())
        and is_another_word(word.lower(), word, language)
    ]
    if cased:
        logger.info(
            "These are found only with their capitals: %s. Write a common word in lower case.",
            ", ".join(cased[:_NAMED]) + ", ..." * (len(cased) > _NAMED),
        )
    return cased


def _usual_spelling(spellings: Iterable[str]) -> str:
    """The commonest spelling. A tie goes to the one with the fewest capitals."""
    counts = Counter(spellings)
    return min(counts, key=lambda text: (-counts[text], sum(map(str.isupper, text))))


def _irregular_forms(examples: Iterable[Use], language: str) -> dict[str, str]:
    """Forms that the user marked and that the lemmatiser would miss."""
    forms = {plain_form(use.form): use.lemma for use in examples}
    return {
        form: word
        for form, word in forms.items()
        if len(word_key(form)) == len(word_key(word))
        and not WordMatcher([word], language, {}).find(form)
    }
