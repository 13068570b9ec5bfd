"""The manual's pages, and the commands in their blocks."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"^(?:polyseme|torchrun) .*", re.MULTILINE)
# Their `text` blocks hold commands that take minutes or days at full size.
_LONG_JOBS = "training prototypes crossval pretraining papers/berend2020 papers/kutuzov2019"
IN_MINIATURE = [ROOT / "docs" / f"{name}.md" for name in _LONG_JOBS.split()]
CARDS = sorted((ROOT / "src/polyseme/models").glob("en-*/README.md"))


def blocks(page, *languages):
    return [
        code for language, code in BLOCK.findall(page.read_text("utf-8")) if language in languages
    ]


def commands(block):
    """The arguments of each `polyseme` command, without any launcher."""
    lines = (
        shlex.split(line, comments=True) for line in _COMMAND.findall(block.replace("\\\n", ""))
    )
    return [words[words.index("polyseme") + 1 :] for words in lines]
