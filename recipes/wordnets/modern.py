"""Compile `modern`: WordNet 3.0, what Open English WordNet adds to it, and the supplement."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from polyseme.base.errors import InputError
from polyseme.formats.listing import Listing, Word
from polyseme.formats.supplement import read_supplement
from polyseme.formats.wn_lmf import read_lmf_listings, unescaped
from polyseme.inventories import MODERN_WORDS
from polyseme.inventories.linked_tables import Heading, LinkedTables, spelling
from polyseme.inventories.linking import Linking
from polyseme.inventories.shipped import MODERN, SUPPLEMENT, table_path
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.model import Disambiguator, pipeline_of
from polyseme.wordnets.compiling import digest_of
from polyseme.wordnets.new_synsets import placed

# Where Open English WordNet adds to an old word, it mostly splits a sense that WordNet has.
_FINE_DISTINCTION = -1.5


def build_modern(oewn: Path, wsd: Disambiguator, output: Path) -> None:
    linking = _linking(oewn)
    tables = placed(linking, pipeline_of(wsd).points, pipeline_of(wsd).parts.classifier)
    written = read_supplement(SUPPLEMENT, tables.heading.language).concepts
    added = enumerate(linking.added, linking.inventory.first_label)
    is_fine = np.isin(tables.labels, [label for label, it in added if it.concept.id not in written])
    tables.priors[is_fine & (tables.priors != 0)] += _FINE_DISTINCTION
    output.mkdir(parents=True, exist_ok=True)
    table_path(MODERN, output).write_bytes(tables.to_bytes(6))
    (output / MODERN_WORDS.name).write_bytes(word_list(tables).encode())


def word_list(tables: LinkedTables) -> str:
    return "\n".join(sorted({" ".join(line.split("\t")[:2]) for line in tables.senses}))


def _linking(oewn: Path) -> Linking:
    wordnet = shipped_wordnet()
    listing = read_lmf_listings(oewn)[0]
    if listing.name != "oewn":
        raise InputError(f"{oewn}: this is '{listing.name}', and not Open English WordNet.")
    keyed = (replace(word, key=_sense_key(word)) for word in listing.words)
    # A sense that has only moved to another synset is still WordNet's.
    listing.words = [word for word in keyed if not wordnet.sense(word.key)]
    _add(read_supplement(SUPPLEMENT, wordnet.language), listing)
    heading = Heading(MODERN, wordnet.language, listing.version, True, digest=digest_of(SUPPLEMENT))
    return Linking(listing, heading, wordnet, str(oewn))


def _sense_key(word: Word) -> str:
    """podcast%1:10:01:: for oewn-podcast__1.10.01.., as an XML id cannot hold the key itself."""
    place = word.key.rpartition("__")[2].replace(".", ":", 3)
    return f"{spelling(word.lemma)}%{unescaped(':'.join(place.rsplit('.', 1)))}"


def _add(supplement: Listing, listing: Listing) -> None:
    listing.words += supplement.words
    for name, concept in supplement.concepts.items():
        if known := listing.concepts.get(name):
            # Most of the known examples are posts, quoted with their writers' names.
            concept = replace(known, examples=concept.examples, contrasts=concept.contrasts)
        listing.concepts[name] = concept
