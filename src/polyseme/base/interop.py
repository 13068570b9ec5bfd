"""Find one of polyseme's senses in NLTK's WordNet, or in a wordnet of the `wn` library."""

from typing import Any

from polyseme.base.errors import InputError, ResourceError, missing_extra

# How Open English WordNet writes a sense key into an id: up to its 2024 edition, and since.
_FLAVOURS = ("oewn", "oewn-v2")


def nltk_synset(key: str, synset: str | None = None) -> Any:
    """The NLTK synset of a sense key. Synset names differ between NLTK's versions.

    A sense of another wordnet has no such key, but may have a `synset` of WordNet 3.0.
    """
    try:
        from nltk.corpus import wordnet
        from nltk.corpus.reader.wordnet import WordNetError
    except ImportError:
        raise missing_extra("nltk", "An NLTK synset") from None
    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise ResourceError("NLTK has no WordNet. Run: python -m nltk.downloader wordnet") from None
    try:
        if synset and "%" not in key:
            return wordnet.synset_from_pos_and_offset(synset[-1], int(synset[:-2]))
        return wordnet.lemma_from_key(key).synset()
    except (WordNetError, ValueError, LookupError):
        raise InputError(
            f"'{key}' is not a sense of NLTK's WordNet, which is version 3.0."
        ) from None


def wn_synset(key: str, lemma: str, wordnet: Any, ili: str | None = None) -> Any:
    """The `wn` synset, found by sense key, sense id or ILI, as offsets differ by wordnet."""
    try:
        import wn
        from wn.compat.sensekey import escape
    except ImportError:
        raise missing_extra("wn", "A wn synset") from None
    spellings = {lemma, lemma.replace("_", " ")}
    endings = tuple(f"-{escape(key, flavor=flavour)}".lower() for flavour in _FLAVOURS)
    for sense in (sense for spelling in spellings for sense in (wordnet or wn).senses(spelling)):
        is_encoded = sense.id.lower().endswith(endings)
        if is_encoded or key in (sense.id, sense.metadata().get("identifier")):
            return sense.synset()
    for synset in (wordnet or wn).synsets(ili=ili) if ili else ():
        return synset
    raise ResourceError(
        f"No installed wordnet has the sense '{key}'. "
        "For WordNet 3.0, run: python -m wn download omw-en:1.4"
    )
