"""The labels that a person may give the lines of a word."""

from collections import defaultdict

from polyseme.disambiguator.coarse import classes
from polyseme.inventories import Sense
from polyseme.model import pipeline_of
from polyseme.questions.survey import Survey
from polyseme.uses.use import Listed
from polyseme.word_search.queries import listed_senses, query_of
from polyseme.word_search.scheme import OTHER, label_key, names_of

NONE = Listed("none", "none", "a name or a function word, or none of the senses")
UNSURE = Listed("unsure", "unsure", "the person who checked it could not tell")


class LabelChoices:
    """What is counted, whether senses, coarse classes or categories, with those never tagged."""

    def __init__(self, word: str, survey: Survey) -> None:
        # A sample that was drawn with no groups may have a word that the chosen groups lack.
        uses = survey.words.get(word) or [use for use in survey.rows if use.word == word]
        selection = survey.selection
        self._lexicon = pipeline_of(survey.wsd).lexicons.of(uses[0].language)
        self._scheme, self._coarse = selection.scheme, selection.answering.coarse
        inventory = self._lexicon.inventory
        query = query_of(word, inventory, inventory.language)
        tagged = [use.listed for use in uses if use.listed]
        # A sheet's own labels are no senses of the inventory, which then has nothing to offer.
        is_own = any(use.label for use in uses) and not any(own.definition for own in tagged)
        senses = () if is_own else listed_senses(query.word, query.pos, inventory)
        self.glosses: dict[Listed, list[str]] = defaultdict(list)
        self._by_name: dict[str, Listed] = {"no sense": NONE}
        for category in self._scheme.categories if self._scheme else ():
            self.glosses[Listed(category, category)] = []
        for sense in senses:
            about, label = inventory.describe(sense), self._label_of(sense)
            self.glosses[label] += filter(None, [about.definition])
            names = (sense.key, about.own_name, about.name, about.synset)
            self._by_name |= {label_key(name): label for name in names if name}
        keys = {label.sense for label in self.glosses}
        for label in (*dict.fromkeys(tagged), NONE, UNSURE):
            if label.sense not in keys:
                self.glosses[label] += filter(None, [label.definition])
        for label in self.glosses:
            self._by_name |= {label_key(label.name): label, label_key(label.sense): label}

    def _label_of(self, sense: Sense) -> Listed:
        about = self._lexicon.inventory.describe(sense)
        if self._scheme:
            category = self._scheme.category(sense.lemma, names_of(sense.key, about))
            return Listed(category, category)
        if self._coarse:
            group = classes(self._coarse, self._lexicon)(sense)
            return Listed(group, group)
        return Listed.of(sense, self._lexicon.inventory)

    def gloss(self, label: Listed) -> str:
        if self._scheme and label.sense == OTHER:
            return "any other sense"
        return " | ".join(self.glosses[label])

    def named(self, text: str) -> Listed | None:
        name = label_key(text)
        if name in self._by_name:
            return self._by_name[name]
        # The sense of a multiword that the model never found.
        sense = self._lexicon.inventory.named(name.rsplit(".", 2)[0], name) if "." in name else None
        return self._label_of(sense) if sense else None
