"""Open the wordnets in a user's file. Each is compiled once, and then read from the cache."""

import hashlib
import json
import logging
import lzma
import os
from pathlib import Path

from safetensors import SafetensorError

from polyseme.base.errors import InputError, ResourceError
from polyseme.base.files import open_bytes, staged, without_compression
from polyseme.base.locations import cache_folder, cache_root
from polyseme.base.progress import stage
from polyseme.classifiers.linear import LinearClassifier
from polyseme.formats.listing import Listing, by_language
from polyseme.formats.omw_tab import read_omw_tab
from polyseme.formats.supplement import read_supplement
from polyseme.formats.wn_lmf import read_lmf_listings
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables
from polyseme.inventories.linking import Linking
from polyseme.inventories.shipped import (
    MODERN,
    SUPPLEMENT,
    modern_wordnet,
    shipped_languages,
    table_path,
    wordnet_of,
)
from polyseme.inventories.wordnet import WordNet, shipped_wordnet
from polyseme.languages import described_languages, language_named
from polyseme.wordnets.new_synsets import Points, placed

logger = logging.getLogger(__name__)

# Raise it whenever the same file would be compiled differently.
_FORMAT = 1
_CACHE, _LANGUAGES = "inventories", "languages.json"
_DAMAGE = (OSError, ValueError, LookupError, TypeError, lzma.LZMAError, SafetensorError)


def digest_of(path: Path) -> str:
    """The same whichever line ends the file has, as git may change them."""
    digest = hashlib.sha256()
    with open_bytes(path) as stream:
        while block := stream.read(1 << 20):
            digest.update(block.replace(b"\r", b""))
    return digest.hexdigest()[:24]


def wordnets_named(
    name: str | os.PathLike[str],
    language: str | None,
    model: str,
    points: Points,
    space: LinearClassifier,
) -> dict[str, LinkedWordnet]:
    """By language. `language` is for a file that names none. `model` names what gives `points`."""
    if name == MODERN and digest_of(SUPPLEMENT) == modern_wordnet().tables.heading.digest:
        return {modern_wordnet().language: modern_wordnet()}
    # A supplement that was edited where it lies is compiled like any other.
    path = SUPPLEMENT if name == MODERN else Path(name).expanduser()
    if not (path.exists() or path.suffix):
        raise InputError(f"Unknown inventory '{name}'. Name {MODERN}, or a file.")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: an inventory is read twice, so it must be a file, not a pipe.")
    is_supplement = without_compression(path).suffix.lower() == ".toml"
    digest = digest_of(path)
    # An extension's labels follow those of what it extends, which an upgrade may change.
    below = digest_of(table_path(MODERN)) if is_supplement else ""
    # A file's language code is read by the table of languages, which may have grown.
    recipe = repr((_FORMAT, digest, below, language, model, described_languages()))
    key = hashlib.sha256(recipe.encode()).hexdigest()[:24]
    try:
        compiled = _cached(cache_root() / _CACHE / key)
    except _DAMAGE:
        with stage(f"Compiling {path.name}"):
            listings = _read(path, is_supplement, language)
        compiled = []
        for code, listing in listings.items():
            extended = _extended(code, is_supplement) if listing.is_extension else None
            heading = Heading(
                listing.name, code, listing.version or None, bool(extended), (), digest
            )
            rows = extended.amending(space) if isinstance(extended, LinkedWordnet) else space
            compiled.append(placed(Linking(listing, heading, extended, str(path)), points, rows))
        compiled = _kept(compiled, key)
    return {tables.heading.language: _opened(tables, is_supplement) for tables in compiled}


def _opened(tables: LinkedTables, is_supplement: bool) -> LinkedWordnet:
    heading = tables.heading
    extended = _extended(heading.language, is_supplement) if heading.is_extension else None
    is_foreign = heading.language != shipped_wordnet().language
    is_ranked = is_foreign and not extended and heading.language in shipped_languages()
    return LinkedWordnet(tables, extended, wordnet_of(heading.language) if is_ranked else None)


def _read(path: Path, is_supplement: bool, language: str | None) -> dict[str, Listing]:
    if is_supplement:
        listings = [read_supplement(path, language or shipped_wordnet().language)]
    else:
        listings = read_lmf_listings(path) if _is_xml(path) else read_omw_tab(path)
    for listing in listings:
        if not (named := listing.language or language):
            raise InputError(f"{path}: it does not say which language it is of. Add --language.")
        try:
            listing.language = language_named(named).code
        except InputError:
            raise InputError(f"{path}: its language, '{named}', is no ISO 639 code.") from None
    return {str(code): listing for code, listing in by_language(listings).items()}


def _is_xml(path: Path) -> bool:
    with open_bytes(path) as stream:
        return stream.peek().lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def _extended(language: str, is_supplement: bool) -> WordNet | LinkedWordnet | None:
    if language == shipped_wordnet().language:
        return modern_wordnet() if is_supplement else shipped_wordnet()
    return wordnet_of(language) if language in shipped_languages() else None


def _cached(folder: Path) -> list[LinkedTables]:
    codes = json.loads((folder / _LANGUAGES).read_bytes())
    return [LinkedTables.from_bytes(table_path(code, folder).read_bytes()) for code in codes]


def _kept(compiled: list[LinkedTables], name: str) -> list[LinkedTables]:
    """As they will be read back, so that the first run answers like the next."""
    contents = {tables.heading.language: tables.to_bytes(0) for tables in compiled}
    try:
        folder = cache_folder(f"{_CACHE}/{name}")
        files = {table_path(code, folder): content for code, content in contents.items()}
        for file, content in (
            files | {folder / _LANGUAGES: json.dumps(list(contents)).encode()}
        ).items():
            with staged(file) as scratch:
                scratch.write_bytes(content)
    except (OSError, ResourceError):
        logger.warning("The cache cannot be written, so the inventory is compiled each time.")
    return list(map(LinkedTables.from_bytes, contents.values()))
