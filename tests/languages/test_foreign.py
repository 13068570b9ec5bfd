import logging
import subprocess
import sys

import pytest

from polyseme.disambiguator.language_check import language_check
from polyseme.languages.sentences import split_sentences
from polyseme.model import pipeline_of

ENGLISH = [
    "",
    "Hi",
    "bank",
    "Die hard fans.",
    "Stocks fall sharply",
    "lol idk brb tbh imo",
    "sudo kubectl apply nginx yaml config",
    "Angela Merkel, Emmanuel Macron, Pedro Sánchez",
    "Escherichia coli, Homo sapiens, Drosophila melanogaster",
    "I ate chili con carne al fresco.",
    "Déjà vu, ad hoc, bona fide",
    "α + β = γ",
    "She said «je ne sais pas» and left.",
    "gonna wanna gotta lemme dunno",
    "Il faut cultiver notre jardin.\n\n" + "That is the motto of this book. " * 9,
]
FOREIGN = [
    ("German", "Die Bank hat heute geschlossen."),
    ("Spanish", "Me senté en un banco del parque."),
    ("French", "L'avocat a plaidé toute la journée."),
    ("Dutch", "Wij zitten elke avond samen op de bank."),
    ("Polish", "Zamek stoi na wysokiej górze."),
    ("Russian", "Привет"),
    ("Japanese", "彼は橋を渡った。"),
    ("Chinese", "我在银行工作。"),
    ("German", "Der Hund, den ich gestern im Park gesehen habe, war groß. " * 60),
]


@pytest.fixture
def warnings(en_small, caplog):
    def run(*texts):
        check = language_check(
            pipeline_of(en_small).parts, pipeline_of(en_small).lexicons, en_small.name
        )
        sentences = [s for i, text in enumerate(texts) for s in split_sentences([text], f"{i}.txt")]
        with caplog.at_level(logging.WARNING, "polyseme"):
            assert list(check(sentences)) == sentences
        return caplog.messages

    return run


@pytest.mark.parametrize("text", ENGLISH)
def test_english_brings_no_warning(warnings, text):
    assert warnings(text) == []


@pytest.mark.parametrize(("name", "text"), FOREIGN, ids=lambda text: text[:12])
def test_another_language_is_named_once_with_its_file(warnings, name, text):
    (message,) = warnings("The bank is closed.", text, text)
    assert f"1.txt looks like {name}" in message
    assert "--model multi" in message


def test_plain_english_loads_no_detector():
    program = (
        "import sys, polyseme; wsd = polyseme.load(threads=1);"
        "list(wsd.stream(['Stocks fall sharply', 'We sat by a river bank', 'Hi Aoife']));"
        "assert not {'py3langid', 'simplemma', 'fugashi', 'opencc', 'rjieba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_search_judges_the_document_and_not_the_lines_that_it_finds(en_small, tmp_path, caplog):
    english = "They said that it was the best song of the year. " * 40
    title = "Wir spielen heute Abend die trombone und trinken danach ein kaltes Bier. "
    (path := tmp_path / "songs.txt").write_text(english + title * 5 + english)
    with caplog.at_level(logging.WARNING):
        found = list(en_small.stream_files([path], words="trombone"))
    assert len(found) == 5
    assert "looks like" not in caplog.text
