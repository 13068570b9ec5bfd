import json
import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.base.errors import ModelError
from polyseme.languages.lemmatizers import open_lemmatizer


def treebank(data, name, n_sentences):
    with lzma.open(data / "ud" / f"{name}.conllu.xz", "rt", encoding="utf-8") as file:
        return file.read().split("\n\n")[:n_sentences]


def accuracy(lemmatizer, sentences):
    right = []
    for sentence in sentences:
        rows = [row for line in sentence.splitlines() if (row := line.split("\t"))[0].isdigit()]
        for row, lemma in zip(rows, lemmatizer([row[1] for row in rows]), strict=True):
            right += [lemma == row[2].lower().replace("ё", "е")] * (row[3] != "PUNCT")
    return sum(right) / len(right)


@pytest.mark.parametrize(
    ("language", "name"),
    [("en", "UD_English-GUM/en_gum-ud-test"), ("ru", "UD_Russian-GSD/ru_gsd-ud-test")],
)
def test_the_built_in_lemmatizers_agree_with_treebanks(data, language, name):
    assert accuracy(open_lemmatizer(language), treebank(data, name, 100)) > 0.93


def test_the_word_before_chooses_among_russian_lemmas():
    lemmatize = open_lemmatizer("ru")
    assert lemmatize(["Манная", "крупа"])[1] == "крупа"
    assert lemmatize(["лошадиного", "крупа"])[1] == lemmatize(["у", "крупа"])[1] == "круп"
    assert lemmatize(["Они", "стали"])[1] == "стать"
    assert lemmatize(["Ёлки", "за́мки"]) == ["елка", "замок"]


@given(st.lists(st.text(min_size=1, max_size=12), max_size=6), st.sampled_from(["en", "ru"]))
def test_every_token_gets_exactly_one_lemma(forms, language):
    lemmas = open_lemmatizer(language)(forms)
    assert len(lemmas) == len(forms) and all(lemmas)


@pytest.mark.needs("ufal")
def test_udpipe_lemmatises_with_the_users_model(data, cli):
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("\n\n".join(treebank(data, "UD_English-GUM/en_gum-ud-train", 250)) + "\n\n")
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    tagger = "iterations=1;templates=lemmatizer;use_xpostag=0;use_feats=0;guesser_suffix_rules=2"
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", tagger, "none"
    )
    Path("en.udpipe").write_bytes(model)
    test = treebank(data, "UD_English-GUM/en_gum-ud-test", 100)
    unchanged = accuracy(open_lemmatizer("lowercase"), test)
    assert accuracy(open_lemmatizer("en.udpipe"), test) > unchanged + 0.05
    Path("text.txt").write_text("The results were clear.")
    assert (
        cli("lemmatize", "text.txt", "--lemmatizer", "en.udpipe").out == "the result be clear .\n"
    )
    with pytest.raises(ModelError, match="not a UDPipe 1 model"):
        open_lemmatizer("text.txt")


def test_lemmatize_writes_a_sentence_on_each_line(cli):
    text = '<doc id="1">\r\nБанки\r\n\r\nМы шли по улицам. Кошки, говорят, гуляли!\r\n</doc>\r\n'
    Path("text.txt").write_bytes(text.encode("cp1251"))
    assert cli("lemmatize", "text.txt").out.splitlines()[1:] == [
        "мы идти по улица .",
        "кошка , говорить , гулять !",
    ]
    cli("lemmatize", "text.txt", "--lemmatizer", "lowercase", "--words-only", "-o", "out.xz")
    with lzma.open("out.xz", "rt", encoding="utf-8") as file:
        assert file.read() == "банки\nмы шли по улицам\nкошки говорят гуляли\n"
    assert cli("lemmatize", "text.txt", "--lemmatizer", "xx").refused("'xx'", "UDPipe")
    assert cli("lemmatize", "text.txt", "gone.txt", "-o", "half.txt").refused("gone.txt")
    assert not Path("half.txt").exists()


def test_a_saved_model_lemmatises_for_itself(cli, tiny):
    options = ["--encoder", tiny.encoder, "--language", "en", "--lemmatizer", "en"]
    assert cli("train", tiny.sheet, "-o", "model", *options).code == 0
    assert json.loads(Path("model/model.json").read_text())["encoder"]["lemmatizer"] == "en"

    def confidences(model):
        texts = ("The river banks were wet.", "the river bank be wet.")
        return [polyseme.load(model)(text).targets[0].confidence for text in texts]

    assert len(set(confidences("model"))) == 1
    assert len(set(confidences(tiny.sheet_model))) == 2
