"""Save what a project has taught as an ordinary model: the very one that its figures measure."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from polyseme.annotation.origins import entry
from polyseme.annotation.project import Project
from polyseme.annotation.word import ProjectWord
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted
from polyseme.base.text import plain_form
from polyseme.base.words import word_key
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.encoders import EncoderSettings
from polyseme.inventories import Description
from polyseme.inventories.glossary import Entry, Glossary
from polyseme.languages.word_matcher import WordMatcher
from polyseme.model import Disambiguator, is_shipped, pipeline_of
from polyseme.saved import storage
from polyseme.saved.parts import Parts
from polyseme.training.recipe import LOGISTIC

_CARD = """# A polyseme model

It tags {words} with its maker's own senses. `polyseme annotate` saved it.

- Language: `{language}`.
- It reads with `{model}`, whose data and licences apply, and learned from {lines}.
- Each word has a logistic regression that starts from what was known of its senses.
- Confidences rank the senses, and are not calibrated.
"""


def save_model(project: Project, folder: Path, *, overwrite: bool = False) -> str:
    """What was saved and what was not, in words."""
    storage.check_destination(folder, overwrite)
    entries: list[Entry] = []
    forms: dict[str, str] = {}
    left_out: list[str] = []
    overlapping: list[str] = []
    wsd, fitted, languages, n_lessons = project.wsd, [], [], 0
    for word in map(project.word, project.every_word()):
        suggestions, listed = word.suggestions(None), entry(wsd, word.text, word.lines)
        unknown = (
            s.name for id_, s in word.senses.current.items() if id_ not in suggestions.senses
        )
        left_out += unknown if suggestions.classifier else [word.text]
        if suggestions.classifier:
            own = list(_entries(wsd, word))
            # As with "bank" and "bank.n": a model can give a line only one word's senses.
            if {(e.word, e.pos) for e in own} & {(e.word, e.pos) for e in entries}:
                overlapping.append(word.text)
                continue
            entries += own
            fitted.append(suggestions.classifier)
            languages.append(listed.lexicon.inventory.language)
            forms |= dict.fromkeys(_unruly_forms(word, listed.lemma, languages[-1]), listed.lemma)
            n_lessons += len(word.lessons(None))
    if not fitted:
        raise InputError("There is nothing to save yet: no word has a sense that the model knows.")
    language = max(languages, key=languages.count)
    taught = counted(n_lessons, "labelled line")
    words = counted(len(fitted), "word")
    parts = replace(
        _reader(wsd),
        method=LOGISTIC,
        inventory=Glossary(entries, language, forms),
        classifier=LinearClassifier(
            np.vstack([own.weights for own in fitted]),
            np.hstack([own.scales for own in fitted]),
            np.hstack([own.biases for own in fitted if own.biases is not None]),
        ),
        calibration=Calibration(),
        card=_CARD.format(words=words, language=language, model=wsd.name, lines=taught),
    )
    try:
        storage.save(parts, folder, overwrite=overwrite)
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}).") from error
    missing = f" Left out, with nothing to learn from: {', '.join(left_out)}." * bool(left_out)
    if overlapping:
        missing += f" Left out, as an earlier word has their lines: {', '.join(overlapping)}."
    return (
        f"Saved a model of {words}, taught with {taught}.{missing} "
        f'To use it: polyseme tag FILE --model "{folder}"'
    )


def _reader(wsd: Disambiguator) -> Parts:
    """What gives the points. A built-in model is named and not copied, as `train` does it."""
    parts = replace(pipeline_of(wsd).parts, atoms=None, finder_factory=None, space=None, base=None)
    name = pipeline_of(wsd).parts.base or (
        is_shipped(wsd) and (pipeline_of(wsd).loading.model or storage.DEFAULT_MODEL)
    )
    if not name:
        return parts
    encoder = EncoderSettings(str(name), (), parts.encoder.precision, pipeline_of(wsd).parts.space)
    return replace(parts, encoder=encoder, projection=None, tuned=None)


def _entries(wsd: Disambiguator, word: ProjectWord) -> Iterator[Entry]:
    listed = entry(wsd, word.text, word.lines)
    for id_ in word.suggestions(None).senses:
        sense, code = word.senses[id_], word.senses.code(id_)
        original = listed.senses.get(code)
        about = listed.lexicon.inventory.describe(original) if original else Description()
        yield Entry(
            listed.lemma, code, sense.pos, replace(about, definition=sense.definition or None)
        )


def _unruly_forms(word: ProjectWord, lemma: str, language: str) -> list[str]:
    """Those of the labelled lines that the saved model would otherwise miss."""
    matcher = WordMatcher([lemma], language, {})
    forms = {plain_form(word.lines[line].form) for line in word.lessons(None)}
    whole = (form for form in sorted(forms) if len(word_key(form)) == len(word_key(lemma)))
    return [form for form in whole if not matcher.find(form)]
