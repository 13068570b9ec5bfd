"""Any label on every token, from a column of CoNLL-U."""

import miniatures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.formats.conllu_columns import ConlluColumn
from polyseme.saved import storage

KINDS = {"river": "nature", "mud": "nature", "money": "finance", "loan": "finance"}


def write_supersenses(path, n, seed):
    def line(i, word):
        misc = f"Note=x|Kind={KINDS[word]}" if word in KINDS else "_"
        return f"{i}\t{word}\t{word}\tNOUN\t_\t_\t0\tdep\t_\t{misc}\n"

    sentences = miniatures.labelled_sentences(n, seed)
    path.write_text("\n".join("".join(map(line, range(1, 9), words)) for _, words in sentences))
    return path


@pytest.mark.parametrize("method", ["nppmi", "dense-centroid"])
def test_parts_of_speech_are_learned_and_written_to_their_column(cli, tiny, tmp_path, method):
    options = ["--encoder", tiny.encoder, "--atoms", 40, "--method", method, "--language", "en"]
    assert cli("train", tiny.treebank, "-o", "pos", *options).code == 0
    report = cli("evaluate", tiny.treebank, "--model", "pos", "--json").json
    assert (report["task"], report["n"]) == ("upos", 3200)
    # Half the tokens are nouns.
    assert report["f1"] > 0.9
    tagged = cli("tag", "--model", "pos", "--text", "we see the river .", "-f", "conllu").out
    rows = [line.split("\t") for line in tagged.splitlines() if line[:1].isdigit()]
    assert [row[3] for row in rows] == ["PRON", "VERB", "DET", "NOUN", "PUNCT"]
    assert "Sense=" not in tagged
    assert {row[2] for row in rows} == {"_"}
    assert polyseme.load(tmp_path / "pos").disambiguate("we see the mud", 3, 6).sense == "VERB"


def test_an_attribute_is_learned_with_another_models_atoms(cli, tiny, tmp_path):
    corpus = write_supersenses(tmp_path / "train.conllu", 200, 1)
    options = ["--column", "misc:Kind", "--atoms-from", tiny.model]
    assert cli("train", corpus, "-o", "kinds", *options).code == 0
    ours, lender = (storage.load(folder)[0] for folder in (tmp_path / "kinds", tiny.model))
    assert np.array_equal(ours.atoms.vectors, lender.atoms.vectors)
    assert ours.encoder == lender.encoder
    fresh = write_supersenses(tmp_path / "test.conllu", 30, 2)
    report = cli("evaluate", fresh, "--model", "kinds", "--json").json
    assert set(report["by_pos"]) == {"_", "nature", "finance"}
    assert min(own["f1"] for own in report["by_pos"].values()) > 0.8
    lines = cli("tag", fresh, "--model", "kinds", "-f", "conllu").out.splitlines()
    same = sum(a == b for a, b in zip(lines, fresh.read_text().splitlines(), strict=False) if b)
    assert same == round(report["f1"] * report["n"])


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--column", "colour"], "Unknown column 'colour'"),
        (["--column", "upos:Case"], "Unknown column"),
        (["--column", "misc:Absent"], "has 1 distinct label"),
        (["--atoms-from", "{model}", "--layers", "1"], "--atoms-from, which settles it"),
        (["--atoms-from", "{sheet_model}"], "needs a sparse method"),
        (["{corpus}"], "--treebank"),
        (["--tune", "all"], "--tune cannot be used with CoNLL-U"),
    ],
)
def test_mistakes_are_named(cli, tiny, options, phrase):
    options = [option.format(**vars(tiny)) for option in options]
    assert cli("train", tiny.treebank, "-o", "model", *options).refused(phrase)


@given(
    st.sampled_from(["xpos", "feats:Case", "misc:Case"]),
    st.sampled_from(["_", "Case=Nom", "Animacy=Anim|Case=Gen|Number=Sing", "Cases=1"]),
    st.text("ab.:=_", min_size=1).filter(lambda label: label != "_"),
)
def test_a_written_label_reads_back_and_leaves_the_rest(name, field, label):
    line, column = f"1\tw\tw\tX\tx\t{field}\t0\troot\t_\t{field}", ConlluColumn.named(name)
    written = column.written(line, label)
    assert column.read(written) == label
    assert column.written(written, column.read(line)) == line
