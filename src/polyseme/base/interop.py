"""Find one of polyseme's senses in NLTK's WordNet, or in a wordnet of the `wn` library."""

from typing import Any

from polyseme.base.errors import InputError, ResourceError, missing_extra

# Open English WordNet writes sense keys into its ids with these replacements.
_ID_ESCAPES = str.maketrans(
    {"%": "__", ":": ".", "'": "-ap-", "/": "-sl-", "!": "-ex-", ",": "-cm-", "+": "-pl-"}
)


def nltk_synset(key: str) -> Any:
    """By sense key, since NLTK's versions number the names of some adjectives differently."""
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
        return wordnet.lemma_from_key(key).synset()
    except (WordNetError, ValueError, LookupError):
        raise InputError(f"'{key}' is not a sense key of NLTK's WordNet.") from None


def wn_synset(key: str, lemma: str, wordnet: Any) -> Any:
    """By sense key or sense id, as offsets differ between wordnets."""
    try:
        import wn
    except ImportError:
        raise missing_extra("wn", "A wn synset") from None
    spellings = {lemma, lemma.replace("_", " ")}
    for sense in (sense for spelling in spellings for sense in (wordnet or wn).senses(spelling)):
        is_encoded = sense.id.lower().endswith("-" + key.translate(_ID_ESCAPES))
        if is_encoded or key in (sense.id, sense.metadata().get("identifier")):
            return sense.synset()
    raise ResourceError(
        f"No installed wordnet has the sense '{key}'. "
        "For WordNet 3.0, run: python -m wn download omw-en:1.4"
    )
