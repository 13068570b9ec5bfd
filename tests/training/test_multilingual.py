from pathlib import Path

import numpy as np
import pytest

import polyseme
from polyseme.model import pipeline_of

pytestmark = pytest.mark.needs("torch", "transformers")

ENGLISH = ["we see the river bank .", "we see the money bank ."]
SPANISH = ["we see the river orilla .", "we see the money banco ."]
TREEBANK = """1\tvengo\tvenir\tVERB\t_\t_\t0\troot\t_\t_
2-3\tdel\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tel\tel\tDET\t_\t_\t4\tdet\t_\t_
4\tbanco\tbanco\tNOUN\t_\t_\t1\tobl\t_\t_
"""


@pytest.fixture
def build(cli, tiny, monkeypatch):
    monkeypatch.setattr("polyseme.training.multilingual.course._FEWEST_LABELS", 1)
    Path("news").mkdir()
    Path("news/a.eng.txt").write_text("\n".join(ENGLISH * 20))
    Path("news/a.spa.txt").write_text("\n".join(SPANISH * 20))
    Path("es_tiny.conllu").write_text("\n".join([TREEBANK] * 20))
    sources = ("--translations", "news", "--treebank", "es_tiny.conllu")
    return lambda: cli(
        "build", "multi", tiny.corpus, "-o", "m", "--encoder", tiny.encoder, *sources
    )


def test_a_built_model_puts_words_where_its_teacher_does(build, en_small):
    assert build().code == 0
    model = polyseme.load("m")
    assert model.language is None
    uses = [(ENGLISH[0], 3, 6), (ENGLISH[0], 11, 16), (ENGLISH[1], 11, 16), (ENGLISH[0], 17, 21)]
    cosines = model.embed_many(uses) @ en_small.embed_many(uses).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert pipeline_of(model).parts.calibration.fitness
    assert "--translations news" in Path("m/README.md").read_text()


def test_a_translation_with_no_original_is_refused(build):
    Path("news/a.spa.txt").write_text("\n".join(SPANISH * 21))
    assert build().refused("2 sentence(s) in 'es' have no English original")


def test_a_treebanks_contractions_are_learned_as_they_are_written(tmp_path):
    from polyseme.training.multilingual.sources import tagged_lesson, treebank_sentences

    (path := tmp_path / "es_tiny.conllu").write_text(TREEBANK)
    (lesson,) = map(tagged_lesson, treebank_sentences(path))
    assert lesson.words == ["vengo", "del", "banco"]
    assert lesson.classes == ["VERB:inflected", "ADP", "NOUN"]


def test_words_are_aligned_only_if_each_is_the_others_nearest():
    from polyseme.training.multilingual.translations import mutual_matches

    ours = np.array([[1, 0, 0], [0.9, 0.3, 0], [0, 0, 1], [0, 1, 0]], np.float32)
    theirs = np.array([[0, 2, 0], [3, 0, 0], [-1, -1, 0.2]], np.float32)
    assert list(mutual_matches(ours, theirs)) == [(0, 1), (3, 0)]
