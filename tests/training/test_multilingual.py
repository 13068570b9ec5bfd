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
    Path("news/eng-spa.tsv").write_text(
        "\n".join(map("\t".join, zip(ENGLISH, SPANISH, strict=True)))
    )
    Path("es_tiny.conllu").write_text("\n".join([TREEBANK] * 20))
    sources = ("--translations", "news", "--treebank", "es_tiny.conllu", "--synsets", 3)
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
    from polyseme.training.multilingual.lessons import tagged_lesson
    from polyseme.training.multilingual.sources import treebank_sentences

    (path := tmp_path / "es_tiny.conllu").write_text(TREEBANK)
    (lesson,) = map(tagged_lesson, treebank_sentences(path))
    assert lesson.words == ["vengo", "del", "banco"]
    assert lesson.classes == ["VERB:inflected", "ADP", "NOUN"]


def test_a_word_with_a_prefix_is_tagged_as_its_content_word(tmp_path):
    from polyseme.training.multilingual.lessons import tagged_lesson
    from polyseme.training.multilingual.sources import treebank_sentences

    rows = ["1-2 הבית _ _", "1 ה ה DET", "2 בית בית NOUN"]
    lines = ("\t".join([*row.split(), *"______"]) for row in rows)
    (path := tmp_path / "he_tiny.conllu").write_text("\n".join(lines) + "\n", "utf-8")
    (lesson,) = map(tagged_lesson, treebank_sentences(path))
    assert (lesson.words, lesson.classes) == (["הבית"], ["NOUN:inflected"])


@pytest.mark.parametrize(
    ("code", "rows", "words"),
    [
        ("ar", ["لِ ADP SpaceAfter=No", "بيت NOUN SpaceAfter=No", ". PUNCT _"], ["لبيت", "."]),
        ("zh", ["銀行 NOUN SpaceAfter=No", "開門 VERB _"], ["银行", "开门"]),
    ],
)
def test_a_treebank_is_taught_in_the_tokens_and_script_of_tagging(tmp_path, code, rows, words):
    from polyseme.training.multilingual.sources import treebank_sentences

    lines = (
        "\t".join([str(number), form, form, pos, *"_____", spacing])
        for number, (form, pos, spacing) in enumerate(map(str.split, rows), 1)
    )
    (path := tmp_path / f"{code}_tiny.conllu").write_text("\n".join(lines) + "\n", "utf-8")
    (sentence,) = treebank_sentences(path)
    assert [token.form for token in sentence.tokens] == words
    assert sentence.tokens[0].pos == "NOUN"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("spa-eng", "English must come"), ("deu-spa", "English must come"), ("eng-swa", "no wordnet")],
)
def test_everyday_sentences_that_cannot_be_taught_are_refused(build, name, cause):
    Path(f"news/{name}.tsv").write_text("one\ttwo\n")
    assert build().refused(f"{name}.tsv", cause)


def test_the_topic_drifts_only_when_the_encoder_is_tuned(tiny, wordnet):
    import torch

    from polyseme.classifiers.space import shared_space
    from polyseme.encoders.checkpoint import open_checkpoint
    from polyseme.training.multilingual.lessons import Lesson, TokenMeaning, batches_of
    from polyseme.training.multilingual.objective import KeepingTopics
    from polyseme.training.prototypes.network import Body, Heads, SenseNetwork

    checkpoint, classifier = open_checkpoint(str(tiny.encoder)), shared_space().classifier
    dim, words = classifier.weights.shape[1], ENGLISH[0].split()
    meaning = TokenMeaning(np.ones(dim, np.float16), 0, (0, 1))
    _, (batch,) = batches_of([Lesson(words, ["X"] * len(words), {4: meaning})], checkpoint, 64)
    body = Body(checkpoint, (1,), 2, 0, n_frozen=0)
    network = SenseNetwork(body, Heads(checkpoint.config["hidden_size"], dim, 1))
    objective = KeepingTopics(network, classifier, checkpoint).eval()

    def drift():
        objective.loss(batch)
        return objective._drift(batch).item()

    assert drift() < 1e-5
    torch.manual_seed(0)
    for weights in filter(lambda it: it.requires_grad, body.parameters()):
        torch.nn.init.normal_(weights)
    assert drift() > 1e-3


def test_the_same_english_is_held_out_in_every_language(tmp_path):
    from polyseme.training.multilingual.sources import read_translations

    english = [f"Sentence {number}." for number in range(200)]
    (tmp_path / "news.eng.txt").write_text("\n".join(english[:20]))
    for code in ("spa", "deu"):
        (tmp_path / f"news.{code}.txt").write_text(f"{code}\n" * 20)
        (tmp_path / f"eng-{code}.tsv").write_text("".join(f"{it}\t{code}\n" for it in english))
    spanish, german = (
        [(it.english, it.is_everyday) for it in own if it.is_held_out]
        for own in read_translations([tmp_path]).values()
    )
    assert spanish == german
    assert [text for text, is_everyday in spanish if not is_everyday] == english[18:20]
    assert 0 < sum(is_everyday for _, is_everyday in spanish) < 20


def test_words_are_aligned_only_if_each_is_the_others_nearest():
    from polyseme.training.multilingual.translations import mutual_matches

    likeness = np.array([[0, 1, 0], [0.3, 0.9, 0], [0, 0, 0.1], [1, 0, 0]], np.float32)
    assert list(mutual_matches(likeness)) == [(0, 1), (3, 0)]


def test_a_synset_is_shown_by_its_definition_and_its_examples(wordnet):
    from polyseme.training.multilingual.glosses import illustrations

    sentences = list(illustrations(wordnet.sense("bank%1:17:01::").label))
    assert sentences[0].text.startswith("bank - sloping land")
    assert [it.forms[it.targets[0].tokens[0]] for it in sentences] == ["bank"] * 3
    assert {it.targets[0].gold for it in sentences} == {("bank%1:17:01::",)}
