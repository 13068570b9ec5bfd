"""What a language's translations show, and the file that keeps it between runs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from polyseme.base.files import staged
from polyseme.languages.affixes import Affixes
from recipes.wordnets.held_out import HeldOut

Key = tuple[str, str]
"""A lemma in lower case, and the letter of its part of speech."""
Counts = dict[Key, dict[int, float]]


@dataclass(frozen=True)
class Findings:
    """Nothing but `held_out` comes from held-out sentences.

    senses:       how often a word translates each synset.
    translations: how often it translates an English word that has the synset, in whatever sense.
    attested:     every word of the sentences, in lower case.
    """

    affixes: Affixes = field(default_factory=Affixes)
    senses: Counts = field(default_factory=dict)
    translations: Counts = field(default_factory=dict)
    attested: frozenset[str] = frozenset()
    held_out: Sequence[HeldOut] = ()

    def write(self, path: Path) -> None:
        counts = [
            [(key, list(own.items())) for key, own in it.items()]
            for it in (self.senses, self.translations)
        ]
        fields = vars(self.affixes), counts, sorted(self.attested), self.held_out
        with staged(path) as scratch:
            scratch.write_text(json.dumps(fields), "ascii")

    @classmethod
    def read(cls, path: Path) -> "Findings":
        affixes, counts, attested, held_out = json.loads(path.read_bytes())
        senses, translations = ({tuple(key): dict(own) for key, own in it} for it in counts)
        sentences = list(map(HeldOut.of, held_out))
        affixes["stem_costs"] = tuple(affixes["stem_costs"])
        return cls(Affixes(**affixes), senses, translations, frozenset(attested), sentences)
