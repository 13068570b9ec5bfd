"""The files that a project's words are looked for in."""

import hashlib
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path

from polyseme.annotation.actions import LIVE, Author, record, tidy_name
from polyseme.annotation.database import Database, id_of, insert
from polyseme.annotation.identities import file_uids, word_uids
from polyseme.annotation.lines import Origin, live_files, storable, words
from polyseme.annotation.store import Store, StoreError
from polyseme.base.digests import content_digest, digest_of_value
from polyseme.base.errors import InputError
from polyseme.base.words import WordKey, word_key
from polyseme.corpora.reading import files_read
from polyseme.disambiguator.settings import EVERY_ANSWER
from polyseme.formats.columns import ReadOptions
from polyseme.languages.sentences import split_sentences
from polyseme.uses.sources import Source
from polyseme.uses.use import Use
from polyseme.word_search.selection import Selection

_SCRATCH = "polyseme-upload-"
SCRATCH_FOLDER = re.compile(rf"{re.escape(str(Path(tempfile.gettempdir(), _SCRATCH)))}\w+[/\\]")


@dataclass(frozen=True)
class File:
    """With no `path`, the project holds its content. `action` is the latest that added it."""

    id: int
    action: int
    name: str
    digest: str
    options: ReadOptions
    path: Path | None


def files(db: Database) -> list[File]:
    """Those that can be searched, which an imported sheet cannot."""
    rows = db.execute(
        "SELECT files.id, max(action), name, digest, options, path "
        f"FROM files JOIN file_additions ON file = files.id {LIVE} "
        "WHERE NOT is_sheet GROUP BY files.id ORDER BY files.id"
    )
    return [
        File(*row[:4], ReadOptions(**json.loads(row[4])), row[5] and Path(row[5]))  # type: ignore[call-arg]
        for row in rows
    ]


def digest_of(path: Path) -> str:
    """Of the file, and of any that it includes."""
    try:
        own, *included = map(content_digest, files_read([path]))
        return digest_of_value([own, *included]) if included else own
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}).") from error


def register(
    db: Database,
    action: int,
    name: str,
    digest: str,
    options: ReadOptions,
    path: Path | None = None,
    *,
    is_sheet: bool = False,
) -> int:
    """A file that was taken out and is added again gets back its lines, with their labels."""
    reading, live = json.dumps(asdict(options)), live_files(db)
    place = {"name": storable(name), "path": path and str(path.resolve())}
    for uid in file_uids(digest, reading, is_sheet):
        if not (file := id_of(db, "files", uid)):
            content = {"uid": uid, "digest": digest, "options": reading, "is_sheet": is_sheet}
            file = insert(db, "files", **content, **place)
            break
        if file not in live:
            db.execute("UPDATE files SET name = ?, path = ? WHERE id = ?", (*place.values(), file))
            break
    assert file
    insert(db, "file_additions", action=action, file=file)
    return file


def add_paths(store: Store, author: Author, sources: Sequence[Source]) -> None:
    """A file that is named again, even from another place, is not added again."""
    named = [(s.content, s.reading) for s in sources if isinstance(s.content, Path)]
    digests = [digest_of(path) for path, _ in named]
    with store.writing() as db:
        known = files(db)
        by_content = {(file.digest, Path(file.name).name): file for file in known}
        by_path = {file.path: file for file in known}
        for (path, options), digest in zip(named, digests, strict=True):
            if same := by_content.get((digest, path.name)):
                if same.path and not same.path.exists():
                    query = "UPDATE files SET path = ? WHERE id = ?"
                    db.execute(query, (str(path.resolve()), same.id))
            elif path.resolve() in by_path:
                raise InputError(
                    f"{path} has changed since it was added, and its lines would be there twice. "
                    "Open the project without it and undo its adding in History, or rename it."
                )
            else:
                action = record(db, author, "file", None, storable(f"Added the file {path}"))
                register(db, action, str(path), digest, options, path)


def add_upload(
    store: Store, author: Author, name: str, options: ReadOptions, content: bytes
) -> str:
    """What was done, in words."""
    if not content.strip():
        raise InputError(f"{name} is empty.")
    digest = hashlib.sha256(content).hexdigest()
    with unpacked(name, content) as path:
        next(Source(path, options).sentences(None, split_sentences), None)
    with store.writing() as db:
        if same := [file for file in files(db) if file.digest == digest]:
            return f"{name} is here already, as {same[0].name}"
        summary = f"Added the file {name}"
        file = register(db, record(db, author, "file", None, summary), name, digest, options)
        db.execute("REPLACE INTO uploads VALUES (?, ?)", (file, content))
        return summary


@contextmanager
def unpacked(name: str, content: bytes) -> Iterator[Path]:
    """A scratch file for the readers. Their complaints name the upload, and not its folder."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH) as folder:
        path = Path(folder, name)
        try:
            path.write_bytes(content)
        except OSError as error:
            raise InputError(
                f"{name} cannot be put in a scratch file ({error.strerror})."
            ) from error
        try:
            yield path
        except (InputError, StoreError) as error:
            raise type(error)(renamed(str(error), path, name)) from error


def renamed(text: str, path: Path, name: str) -> str:
    """With the file called as the user called it."""
    return text.replace(str(path), name)


def renamed_use(use: Use, path: Path, name: str) -> Use:
    folders = {str(path.parent): str(Path(name).parent)}
    metadata = {key: renamed(folders.get(x, x), path, name) for key, x in use.metadata.items()}
    return replace(use, source=renamed(use.source, path, name), metadata=metadata)


@contextmanager
def opened(store: Store, file: File) -> Iterator[Path]:
    if file.path is None:
        with store.reading() as db:
            query = "SELECT content FROM uploads WHERE file = ?"
            (content,) = db.execute(query, (file.id,)).fetchone()
        with unpacked(file.name, content) as path:
            yield path
    elif not file.path.exists():
        raise InputError(f"{file.path} is gone. If it has moved, name it in the command again.")
    elif digest_of(file.path) != file.digest:
        raise InputError(f"{file.path} has changed since it was added. Put it back as it was.")
    else:
        yield file.path


def add_words(store: Store, author: Author, lists: Iterable[str], origin: Origin) -> list[int]:
    """From lists that are separated by commas. The ids include those of words that were there."""
    wanted = [
        tidy_name(word, "A word") for word in Selection.of(list(lists), EVERY_ANSWER).words or ()
    ]
    with store.writing() as db:
        ids = {word_key(word): id_ for id_, word in words(db).items()}
        for word in wanted:
            if not any(map(str.isalnum, word)):
                raise InputError(f"“{word}” is not a word.")
            if word_key(word) not in ids:
                action = record(db, author, "word", None, f"Added the word “{word}”")
                ids[word_key(word)] = add_word(db, action, word, origin)
        return [ids[word_key(word)] for word in wanted]


def add_word(db: Database, action: int, word: str, origin: Origin) -> int:
    awaits = None if origin == "nothing" else origin
    uid = next(uid for uid in word_uids(word) if not id_of(db, "words", uid))
    id_ = insert(db, "words", uid=uid, word=word, awaits=awaits)
    insert(db, "word_additions", action=action, word=id_)
    return id_


def duplicates(db: Database) -> set[str]:
    """The words and files that are in the project twice, and whose lines therefore are too."""
    spellings: dict[WordKey, list[str]] = defaultdict(list)
    for word in words(db).values():
        spellings[word_key(word)].append(word)
    copies: dict[str, list[File]] = defaultdict(list)
    for file in files(db):
        copies[file.digest].append(file)
    # Two named files may have one content, if their names differ.
    twice = {
        first.name
        for same in copies.values()
        for first, second in combinations(same, 2)
        if not (first.path and second.path) or first.path.name == second.path.name
    }
    return twice | {same[0] for same in spellings.values() if len(same) > 1}
