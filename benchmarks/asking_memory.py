"""Peak memory of `tag --ask` on some Wikipedia and on ten times as much, with a loopback server."""

import sys
import tempfile
from pathlib import Path

from against_peer import write_text
from chat_server import ChatServer, choosing
from measuring import POLYSEME, measure


def main(folder: Path, n_words: int = 15_000) -> None:
    cache = {"POLYSEME_CACHE": str(folder / "cache")}
    # The first run builds the encoder, which takes more memory than tagging.
    measure(*POLYSEME, "tag", "--text", "A bank.", env=cache)
    with ChatServer(lambda _: choosing(1)) as server:
        for size in (n_words, 10 * n_words):
            text = write_text(folder / "text.txt", size)
            asking = ("--ask", size, "--ask-url", server.url, "--ask-below", 0.35)
            usage = measure(*POLYSEME, "tag", text, "-o", folder / "out.jsonl", *asking, env=cache)
            print(f"{size:,} words, {len(server.requests):,} requests: {usage}", flush=True)
            server.requests.clear()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
