import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.errors import InputError
from polyseme.formats.omw_tab import read_omw_tab
from polyseme.formats.supplement import read_supplement
from polyseme.formats.wn_lmf import read_lmf_listings, read_wn_lmf

TAB = "# Mini\tspa\t\tCC0\n08420278-n\tspa:lemma\tbanco\n01123148-s\tlemma\tmuy bien\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lmf(*lexicons):
    return f"<LexicalResource>\n{''.join(lexicons)}</LexicalResource>"


def lexicon(name, language, word):
    return f"""<Lexicon id="{name}" language="{language}" version="1">
<LexicalEntry id="{name}-e"><Lemma writtenForm="{word}" partOfSpeech="n"/>
<Sense id="{name}-s" synset="{name}-1"/></LexicalEntry>
<Synset id="{name}-1" ili="in"><Definition>of {name}</Definition></Synset></Lexicon>\n"""


def extension(base, entry):
    return f"""<LexiconExtension id="more" language="en" version="1"><Extends id="{base}"/>
<ExternalLexicalEntry id="{entry}"><Sense id="more-s" synset="more-1"/></ExternalLexicalEntry>
<Synset id="more-1" ili=""><Definition>added</Definition></Synset></LexiconExtension>\n"""


def written(content, name="wordnet"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def pairs(listing):
    return [(word.lemma, word.concept) for word in listing.words]


@pytest.mark.parametrize(
    "content",
    [
        TAB,
        gzip.compress(TAB.encode(), mtime=0),
        TAB.replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + TAB.replace("\n", "\t\t\n\n").replace("banco", '"banco"'),
        TAB.replace("08420278-n", " 8420278-N ").replace("muy bien", "muy_bien"),
        TAB + "08420278-n\tspa:def\t0\tuna entidad\n08420278-n\tspa:lemma:root\tbanc\n",
        TAB + "02828884-n\tspa:lemma\tGAP!\n",
    ],
    ids=range(7),
)
def test_a_tab_file_however_it_was_saved(content):
    (listing,) = read_omw_tab(written(content))
    assert (listing.name, listing.language) == ("Mini", "spa")
    assert pairs(listing) == [("banco", "08420278-n"), ("muy bien", "01123148-a")]


def test_counts_and_pronunciations_are_passed_over():
    rows = "08420278-n\tspa:count\tbanco\t7\n08420278-n\tspa:pron\tbanco\tbanko\n"
    assert pairs(read_omw_tab(written(TAB + rows))[0]) == pairs(read_omw_tab(written(TAB))[0])


def test_marks_of_endings_are_no_part_of_a_lemma():
    rows = "00607405-v\tjpn:lemma\t勉強+する\n06901764-n\tjpn:lemma\tC++\n"
    assert [word.lemma for word in read_omw_tab(written(rows))[0].words] == ["勉強", "C++"]


@pytest.mark.parametrize("row", ["banco", "08420278-n\tspa:lemma", "banco\tspa:lemma\t08420278-n"])
def test_a_bad_row_is_refused_with_its_line(row):
    with pytest.raises(InputError, match=r"wordnet, line 4: .* no row of a wordnet"):
        read_omw_tab(written(f"{TAB}{row}\n"))


@given(st.lists(st.sampled_from([*TAB.split("\t"), "\t", "\n", '"', "#", "lemma", "!"])))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = written("".join(pieces), tmp_path_factory.mktemp("tab") / "any.tab")
    try:
        assert all(word.lemma for listing in read_omw_tab(path) for word in listing.words)
    except InputError as error:
        assert "any.tab" in str(error)


def test_languages_are_kept_apart():
    path = written(
        lmf(lexicon("a", "en-GB", "pie"), lexicon("b", "es", "pie"), lexicon("c", "en", "x"))
    )
    english, spanish = read_lmf_listings(path)
    assert (english.language, pairs(english)) == ("en", [("pie", "a-1"), ("x", "c-1")])
    assert (spanish.language, pairs(spanish)) == ("es", [("pie", "b-1")])
    records, language = read_wn_lmf(path, "es")
    assert (language, [record.definition for record in records]) == ("es", ["of b"])
    with pytest.raises(InputError, match=r"en and es.*--language"):
        read_wn_lmf(path)


def test_an_extension_adds_a_sense_to_an_entry():
    (alone,) = read_lmf_listings(written(lmf(extension("oewn", "oewn-cat-ap-s_eye-n"))))
    assert (alone.is_extension, pairs(alone)) == (True, [("cat's eye", "more-1")])
    (whole,) = read_lmf_listings(written(lmf(extension("a", "a-e"), lexicon("a", "en", "pie"))))
    assert (whole.is_extension, pairs(whole)) == (False, [("pie", "more-1"), ("pie", "a-1")])
    with pytest.raises(InputError, match="line 3: the id w123 does not tell which word"):
        read_lmf_listings(written(lmf(extension("oewn", "w123"))))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (' synset="a-1"', "", "line 4: .*<Sense> has no synset"),
        ("<Lemma", "<Lema", "line 3: this entry has no <Lemma>"),
        ("</Lexicon>", "", "malformed XML"),
        ("LexicalResource", "corpus", "not WN-LMF"),
        ("<Sense", "<Note", "lists no words"),
    ],
)
def test_broken_lmf_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        read_lmf_listings(written(lmf(lexicon("a", "en", "pie")).replace(old, new)))


@pytest.mark.needs("wn")
def test_lmf_is_read_as_the_wn_library_reads_it(data):
    from wn import lmf as reference

    path = data / "allwords/wn-lmf/wn-noun.feeling.xml"
    copy = written(path.read_text("utf-8").replace("-relaxed", ""))
    (theirs,) = reference.load(copy, progress_handler=None)["lexicons"]
    (ours,) = read_lmf_listings(path)
    assert pairs(ours) == [
        (entry["lemma"]["writtenForm"], sense["synset"])
        for entry in theirs["entries"]
        for sense in entry["senses"]
    ]
    assert [(c.id, c.definition) for c in ours.concepts.values()] == [
        (synset["id"], synset["definitions"][0]["text"]) for synset in theirs["synsets"]
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('words = "pod"\nclass = "noun"', r"line 2: \[pod\] must give its words as"),
        ('words = ["pod"]\ndefinition = "a group"', "needs a class"),
        ('words = ["pod"]\nexample = ["a pod"]', "'example', which is none of"),
        ("words = [pod]", "not valid TOML.*line 3"),
        pytest.param("words = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_supplement_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        read_supplement(written(f"# Mine\n[pod]\n{table}\n"), "en")
