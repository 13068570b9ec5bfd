import gzip
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tiny_elmo

from polyseme.base.errors import ModelError
from polyseme.disambiguator.encoding import open_encoder
from polyseme.encoders import EncoderSettings

TEXT = "3 2\nbank 1 2\nёж 3 4.5\nBank -1 1e1\n"


def encode(path, words, **settings):
    return open_encoder(EncoderSettings(str(path), **settings)).encode([words])[0].tolist()


@pytest.mark.needs("gensim")
@pytest.mark.parametrize("binary", [False, True])
def test_gensims_files_are_read_alone_and_in_a_zip(tmp_path, binary):
    from gensim.models import KeyedVectors

    words = ["bank", "лук", "1", "a_b"]
    vectors = KeyedVectors(7)
    vectors.add_vectors(words, np.random.default_rng(0).normal(size=(4, 7)))
    path = tmp_path / ("model.bin" if binary else "model.txt")
    vectors.save_word2vec_format(str(path), binary=binary)
    with zipfile.ZipFile(tmp_path / "6.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
    for place in (path, tmp_path / "6.zip", tmp_path):
        assert encode(place, words) == vectors.vectors.tolist()


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.replace("\n", " \r\n").encode("utf-8-sig"),
        TEXT.partition("\n")[2].encode(),
        gzip.compress(TEXT.encode(), mtime=0),
        "4 2\nbank_NOUN 1 2\nbank_VERB 7 7\nёж_NOUN 3 4.5\nBank_PROPN -1 10\n".encode(),
    ],
)
def test_words_are_found_as_written_then_in_lower_case(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    found = encode(tmp_path / "vectors", ["Bank", "BANK", "еж", "river"])
    assert found == [[-1, 10], [1, 2], [3, 4.5], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("3 2", "4 2").encode(), "3 vectors, but its first line says 4"),
        (TEXT.replace("4.5", "4,5").encode(), "line 3: expected a word and 2 numbers"),
        (TEXT.replace("4.5", "nan").encode(), "'ёж' is not all numbers"),
        (b"1 2\nbank \x00\x00\x80?\x00", "cut short, at b'bank'"),
        (b"Some prose, by mistake.\n", "not word vectors"),
        (b"", "not word vectors"),
    ],
)
def test_damage_is_named(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        encode(tmp_path / "vectors", ["bank"])


@pytest.mark.needs("gensim")
def test_trained_vectors_know_the_topics_and_remember_their_lemmatizer(cli):
    text = tiny_elmo.write_text(Path("text.txt"))
    options = ["-o", "sgns", "--dim", 10, "--epochs", 60, "--lemmatizer", "en", "--threads", 1]
    assert cli("pretrain", "sgns", text, *options).code == 0
    assert sorted(path.name for path in Path("sgns").iterdir()) == ["model.bin", "pretraining.json"]
    assert json.loads(Path("sgns/pretraining.json").read_text())["corpus_words"] == 2100
    river, rivers, boat, loan = np.array(encode("sgns", ["river", "Rivers", "boat", "loan"]))
    assert (river == rivers).all()
    assert np.linalg.norm(river - boat) < np.linalg.norm(river - loan)
    assert cli("pretrain", "sgns", text, *options).refused("not empty")
    text.write_text("")
    assert cli("pretrain", "sgns", text, "-o", "none").refused("Give more text")
    assert sorted(path.name for path in Path().iterdir()) == ["sgns", "text.txt"]
