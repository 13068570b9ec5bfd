"""The manual's pages, and the commands in their blocks."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# A `text` block straight after a `sh` block shows some of what that prints.
_SHOWN = re.compile(r"^```sh\n(?:(?!```).*\n)*```\n\n```text\n((?:(?!```).*\n)*)```$", re.MULTILINE)
_PERCENT = re.compile(r"(?:[█░]+ )?(\d+)%")
# Processors round the encoder's products differently.
_POINTS_OF_DRIFT = 3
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


def shown_lines(page):
    """What the page says that its commands print, in order."""
    shown = (own for own in _SHOWN.findall(page.read_text("utf-8")) if not commands(own))
    return [line for block in shown for line in block.splitlines() if line.strip(". ")]


def is_shown_by(shown, printed):
    """Spaces do not count, "..." stands for anything, and a percentage may be a little off."""
    shown, printed = (" ".join(line.split()) for line in (shown, printed))
    parts = (re.escape(_PERCENT.sub("%", part.strip())) for part in shown.split("..."))
    if not re.fullmatch(".*".join(parts), _PERCENT.sub("%", printed)):
        return False
    pairs = zip(_PERCENT.findall(shown), _PERCENT.findall(printed), strict=False)
    return all(abs(int(one) - int(other)) <= _POINTS_OF_DRIFT for one, other in pairs)
