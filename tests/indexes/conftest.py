import bank_lines
import pytest

import polyseme

ODD = (
    "The Bank of England gave the plan up. "
    "On the other hand, a bank account is a hot-dog stand.\n\n"
    "He has a café, and she has gone over the hill.  The mice ran, and a mouse was caught.\n"
)


@pytest.fixture(scope="session")
def library(en_small, tmp_path_factory):
    """A folder of texts and a sheet, and beside it their index."""
    folder = tmp_path_factory.mktemp("library") / "texts"
    folder.mkdir()
    sentences = list(bank_lines.SENSE_OF)
    (folder / "a.txt").write_text(" ".join(sentences[:12]), "utf-8")
    (folder / "b.txt").write_text(ODD, "utf-8")
    rows = [f"{1990 + n % 2},{text}" for n, text in enumerate(sentences[12:22])]
    (folder / "c.csv").write_text("\n".join(["year,text", *rows, "1992,"]), "utf-8")
    return folder, polyseme.index(folder, folder.with_name("texts.index"), model=en_small).path
