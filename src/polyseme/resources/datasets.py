"""Named data sets: where each is on this machine, and how to fetch it."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from polyseme.base.errors import ResourceError
from polyseme.base.files import find_maybe_compressed, staged
from polyseme.base.locations import cache_folder, data_roots, is_offline
from polyseme.base.progress import stage

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class DataSet:
    """A data set to download. Each of `files`, a name and checksum, is at `url` + name.

    The files are kept under `folder`. `entry` is what a reader opens: one of the files, or else the
    folder. A file at `converted` holds the same data in another format, and serves instead.
    """

    name: str
    description: str
    licence: str
    megabytes: float
    url: str
    folder: str
    files: dict[str, str]
    entry: str = ""
    converted: str = ""

    def find(self) -> Path | None:
        for root in data_roots():
            if self.converted and (path := find_maybe_compressed(root / self.converted)):
                return path
            folder = root / self.folder
            if all(find_maybe_compressed(folder / name) for name in self.files):
                return find_maybe_compressed(folder / self.entry) if self.entry else folder
        return None

    def require(self) -> Path:
        if (path := self.find()) is None:
            raise ResourceError(
                f"The data set '{self.name}' is not on this machine. "
                f"Run: polyseme data fetch {self.name}"
            )
        return path

    def fetch(self) -> Path:
        """Download what is missing. A file gets its name only once its checksum is right."""
        if path := self.find():
            return path
        if is_offline():
            raise ResourceError(f"POLYSEME_OFFLINE forbids downloading '{self.name}'. Unset it.")
        folder = cache_folder(f"data/{self.folder}")
        with stage(f"Fetching {self.name}", len(self.files)) as advance:
            for name, checksum in self.files.items():
                if not (folder / name).exists():
                    _download(self.url + name, checksum, folder / name)
                advance(1)
        return self.require()


@cache
def catalogue() -> dict[str, DataSet]:
    entries = tomllib.loads(Path(__file__).with_name("datasets.toml").read_text("utf-8"))
    return {name: DataSet(name, **entry) for name, entry in entries.items()}


def checksum_of(path: Path, kind: str) -> str:
    """`sha256`, or `git-blob` for files that are published with git's object id alone."""
    header = b"blob %d\0" % path.stat().st_size
    digest = hashlib.sha1(header) if kind == "git-blob" else hashlib.sha256()
    with path.open("rb") as stream:
        return f"{kind}:{hashlib.file_digest(stream, lambda: digest).hexdigest()}"


def _download(url: str, checksum: str, path: Path) -> None:
    import pooch
    from requests import RequestException

    with staged(path) as scratch:
        try:
            pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=1 << 16)(url, scratch, None)
        except RequestException as error:
            status = getattr(error.response, "status_code", None)
            cause = f"HTTP {status}" if status else type(error).__name__
            raise ResourceError(
                f"Cannot download {url} ({cause}). Check the network, or put the file at {path}."
            ) from error
        if (found := checksum_of(scratch, checksum.partition(":")[0])) != checksum:
            raise ResourceError(
                f"{url} has the checksum {found}, not {checksum}, so it was discarded. Try again."
            )
