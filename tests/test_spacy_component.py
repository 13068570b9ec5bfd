import shutil

import pytest

pytestmark = pytest.mark.needs("spacy")

TEXTS = [
    "She sat on the bank of the river.  He gave it up in New York.",
    "",
    "😀 The bank\nlent money.",
]


def senses(doc):
    return [(t.idx, t._.sense, t._.synset, t._.sense_confidence) for t in doc if t._.sense]


def with_component(**config):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("polyseme", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return with_component()


def test_a_blank_pipeline_gives_the_apis_senses(nlp, en_small):
    for doc in nlp.pipe(TEXTS):
        expected = [
            (token.idx, t.sense, t.synset, t.confidence)
            for token in doc
            for t in en_small(doc.text).targets
            if t.sense and any(start <= token.idx < end for start, end in t.spans)
        ]
        assert senses(doc) == expected
    doc = nlp(TEXTS[0])
    spans = doc.spans["multiwords"]
    assert [(span.text, span.label_.partition("%")[0]) for span in spans] == [
        ("gave", "give_up"), ("up", "give_up"), ("New York", "new_york"),
    ]  # fmt: skip
    assert spans[0].id == spans[1].id != spans[2].id


def test_the_pipelines_own_tags_lemmas_and_sentences_are_used(nlp):
    from spacy.tokens import Doc

    labels = {"pos": ["PRON", "VERB", "DET", "VERB"], "lemmas": ["I", "saw", "the", "bank"]}
    doc = nlp(Doc(nlp.vocab, ["I", "saw", "the", "bank"], sent_starts=[1, 0, 1, 0], **labels))
    assert [sense.partition(":")[0] for _, sense, *_ in senses(doc)] == ["saw%2", "bank%2"]


def test_two_processes_and_docbin_keep_the_senses(nlp):
    from spacy.tokens import DocBin

    expected = [senses(nlp(text)) for text in TEXTS]
    docs = list(nlp.pipe(TEXTS, n_process=2, batch_size=1))
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    stored.store_user_data = True
    restored = list(stored.get_docs(nlp.vocab))
    assert [senses(doc) for doc in restored] == expected
    assert len(restored[0].spans["multiwords"]) == 3


def test_a_saved_pipeline_holds_a_users_model(tiny, tmp_path):
    import pickle

    import spacy

    model = shutil.copytree(tiny.sheet_model, tmp_path / "model")
    nlp = with_component(model=str(model))
    expected = senses(nlp("we see the money loan bank"))
    assert [sense for _, sense, *_ in expected] == ["firm"]
    assert senses(pickle.loads(pickle.dumps(nlp))("we see the money loan bank")) == expected
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(model)
    assert senses(spacy.load(tmp_path / "pipeline")("we see the money loan bank")) == expected


def test_a_saved_pipeline_names_a_built_in_model(nlp, tmp_path):
    import spacy

    nlp.to_disk(tmp_path)
    assert not (tmp_path / "polyseme").exists()
    assert senses(spacy.load(tmp_path)(TEXTS[0])) == senses(nlp(TEXTS[0]))
