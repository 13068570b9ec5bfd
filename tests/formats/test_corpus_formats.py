import io
import lzma
import tarfile
from dataclasses import replace
from itertools import islice

import miniatures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.base.text import MOST_TOKENS, Sentence, Target, spaced_tokens
from polyseme.corpora.reading import read_treebank, read_with_senses
from polyseme.formats.keys import read_keys
from polyseme.formats.raganato import write_raganato
from polyseme.inventories.sense_keys import canonical_key

forms = st.text(st.sampled_from("ab<>&\"'é字😀"), min_size=1, max_size=4)
WORD = '<instance id="a" lemma="bank" pos="NOUN">bank</instance>'


def corpus(tmp_path, body, keys="a bank%1:17:01::\n", prolog=""):
    path = tmp_path / "c.data.xml"
    path.write_text(
        f'<?xml version="1.0"?>{prolog}\n<corpus><text>\n'
        f"<sentence>{body}</sentence></text></corpus>"
    )
    (tmp_path / "c.gold.key.txt").write_text(keys)
    return path


@given(
    st.lists(
        st.lists(st.tuples(forms, st.lists(forms, max_size=2, unique=True)), min_size=1), max_size=3
    )
)
def test_raganato_is_read_as_it_was_written(tmp_path_factory, rows):
    written = []
    for s, row in enumerate(rows):
        words = [form for form, _ in row]
        targets = tuple(
            Target((i,), form, "NOUN", f"s{s}.t{i}", tuple(keys))
            for i, (form, keys) in enumerate(row)
            if keys
        )
        written.append(Sentence(" ".join(words), spaced_tokens(words), targets))
    path = tmp_path_factory.getbasetemp() / "round.data.xml.gz"
    write_raganato(written, path)
    read = list(read_with_senses(path))
    assert [(s.forms, s.targets) for s in read] == [(s.forms, s.targets) for s in written]
    assert all(s.slice(t.start, t.end) == t.form for s in read for t in s.tokens)


@pytest.mark.parametrize(
    ("body", "keys", "message"),
    [
        (WORD + "<wf>a</w>", "a x", "line 3: malformed XML"),
        (WORD + "<wf>a & b</wf>", "a x", "line 3: malformed XML"),
        (WORD + "<wf>&secret;</wf>", "a x", "malformed XML"),
        (WORD + WORD, "a x", "line 3: the id 'a' is used twice"),
        (WORD + "<word/>", "a x", "line 3: unexpected <word>"),
        (WORD + "loose", "a x", "'loose' is outside any token"),
        ('<instance id="a">x</instance>', "a x", "needs an id, a lemma and a pos"),
        (WORD.replace("NOUN", "NN"), "a x", "line 3: 'NN' is not a universal"),
        (WORD, "b x", "no line for 'a'"),
        (WORD, "a x\nb x", "such as 'b'"),
        (WORD, "a x\nb\n", "line 2: expected an id and at least one sense"),
        pytest.param(WORD + "<wf>a</wf>" * MOST_TOKENS, "a x", "50,000 tokens", id="endless"),
    ],
)
def test_a_faulty_corpus_is_refused_with_its_place(tmp_path, body, keys, message):
    with pytest.raises(InputError, match=message):
        list(read_with_senses(corpus(tmp_path, body, keys)))


@pytest.mark.parametrize("value", ['"bank"', 'SYSTEM "c.gold.key.txt"'])
def test_entities_are_not_expanded(tmp_path, value):
    path = corpus(
        tmp_path, WORD + "<wf>&e;</wf>", prolog=f"<!DOCTYPE corpus [<!ENTITY e {value}>]>"
    )
    with pytest.raises(InputError, match="entities"):
        list(read_with_senses(path))


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [
        ("utf-8-sig", "UTF-8"),
        ("utf-16", "UTF-16"),
        ("cp1252", "windows-1252"),
        ("cp1251", "windows-1251"),
    ],
)
def test_xml_and_keys_in_any_encoding_with_crlf(tmp_path, encoding, declared):
    path = miniatures.write_corpus(tmp_path / "c.data.xml", n=3)
    path.write_text(path.read_text().replace("<wf>we<", "<wf>“we”<"), "utf-8")
    clean = list(read_with_senses(path))
    for file in (path, tmp_path / "c.gold.key.txt"):
        text = file.read_text("utf-8").replace("UTF-8", declared).replace("\n", " \r\n\r\n")
        file.write_bytes(text.encode(encoding))
    assert list(read_with_senses(path)) == clean


def test_keys_of_one_id_are_all_kept(tmp_path):
    (tmp_path / "k").write_text("a x y\n\na\tx z")
    assert read_keys(tmp_path / "k") == {"a": ("x", "y", "z")}


def labelled(path):
    return [
        (s.forms, [(t.tokens, set(map(canonical_key, t.gold))) for t in s.targets])
        for s in islice(read_with_senses(path), 4000)
    ]


def test_semcors_tag_files_read_as_its_xml(data, tmp_path):
    with tarfile.open(data / "allwords/semcor/semcor-3.0-tagfiles.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert labelled(tmp_path) == labelled(data / "allwords/semcor/semcor.data.xml.xz")


def test_a_long_corpus_of_nothing_but_tags_is_not_taken_for_a_vertical_file(tmp_path):
    sentence = '<sentence>\n<word surface_form="bank" wn30_key="bank%1:17:01::"/>\n</sentence>\n'
    (tmp_path / "c").write_text(f"<corpus>\n<document>\n{sentence * 2000}</document>\n</corpus>")
    assert len(labelled(tmp_path / "c")) == 2000


def test_ufsac_has_the_targets_of_the_same_set_in_raganato_xml(data):
    ufsac, raganato = (
        [t for sentence in read_with_senses(data / "allwords" / name) for t in sentence.targets]
        for name in ("ufsac/semeval2007task17.xml", "raganato/semeval2007/semeval2007.data.xml")
    )
    assert len(ufsac) == 455
    assert [target.pos for target in ufsac] == [target.pos for target in raganato]
    # The two were mapped to WordNet 3.0 separately, so not every key agrees.
    assert ufsac[0].gold == raganato[0].gold


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<contextfile a=b>\n<s snum=1>\n<wf>a</wf>\n", "cut short"),
        ("<contextfile a=b>\n<wf>a\n", "line 2: expected one tag"),
        ("<corpus><document>\n<word/></document></corpus>", "line 2: a word is in no sentence"),
        (
            "<corpus><document><sentence><word surface_form='a' wn30_key='b'/></sentence>",
            "'b' is not",
        ),
    ],
)
def test_faulty_ufsac_and_tag_files_are_refused(tmp_path, text, message):
    (tmp_path / "f").write_text(text)
    with pytest.raises(InputError, match=message):
        labelled(tmp_path / "f")


def test_the_gloss_corpus_is_read_past_bytes_that_are_not_utf8(tmp_path):
    words = b'<wf>caf\xe9</wf><wf>bank<id sk="bank%1:17:01::"/></wf>'
    head = b'<?xml version="1.0" encoding="UTF-8"?><wordnet><synset id="n1">'
    (tmp_path / "noun.xml").write_bytes(head + words + b"</synset></wordnet>")
    assert labelled(tmp_path / "noun.xml") == [
        (["caf\ufffd", "bank"], [((1,), {"bank%1:17:01::"})])
    ]


def test_the_gloss_corpus_reads_as_its_conversion(data, tmp_path):
    folder = data / "allwords/wngc"
    xml = lzma.decompress((folder / "wngc.data.xml.xz").read_bytes())
    (tmp_path / "adv.data.xml").write_bytes(b"<corpus>" + xml[xml.index(b'<text id="d003"') :])
    keys = io.BytesIO(lzma.decompress((folder / "wngc.gold.key.txt.xz").read_bytes()))
    (tmp_path / "adv.gold.key.txt").write_bytes(b"".join(k for k in keys if k.startswith(b"d003")))
    native = labelled(folder / "native-sample/adv.xml.gz")
    assert len(native) == 3621
    assert native == labelled(tmp_path / "adv.data.xml")


@pytest.mark.parametrize(
    ("name", "sentences", "words"),
    [("EWT/en_ewt-ud-dev", 2002, 25148), ("ParTUT/en_partut-ud-test", 153, 3408)],
)
def test_ranges_and_empty_nodes_are_not_words(data, name, sentences, words):
    read = list(read_treebank(data / f"ud/UD_English-{name}.conllu.xz"))
    assert (len(read), sum(len(s.tokens) for s in read)) == (sentences, words)
    for sentence in read:
        assert f"# text = {sentence.text}" in sentence.origin.lines
        pieces = [sentence.slice(token.start, token.end) for token in sentence.tokens]
        assert "".join(pieces) == "".join(sentence.text.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_conllu_in_any_encoding_with_crlf(tiny, tmp_path, encoding):
    text = "# text = the café was full\n" + tiny.treebank.read_text()
    (tmp_path / "t").write_bytes(
        text.replace("\n", "\r\n").replace("NOUN", "noun ").encode(encoding)
    )
    read = [
        replace(sentence, source=str(tiny.treebank)) for sentence in read_treebank(tmp_path / "t")
    ]
    assert read == list(read_treebank(tiny.treebank))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n\n", "\n", "line 9: expected word 9"),
        ("\tVERB", "\tVB", "line 2: 'VB'"),
        ("\tVERB", "", "line 2.* 9"),
    ],
)
def test_faulty_conllu_is_refused_with_its_line(tiny, tmp_path, old, new, message):
    (tmp_path / "t").write_text(tiny.treebank.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        list(read_treebank(tmp_path / "t"))
