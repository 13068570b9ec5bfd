"""Dictionaries of every format, read and compiled."""

import json
import lzma
import tarfile
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.formats.dictionaries import sheet
from polyseme.formats.dictionaries.grammar import bare_spellings, lemma_pointed_to, part_of_speech
from polyseme.formats.dictionaries.jmdict import pos_of_codes
from polyseme.formats.dictionaries.reading import read_dictionary
from polyseme.formats.dictionaries.records import DictionarySense, PassedOver, marked_example
from polyseme.inventories import dictionary_tables
from polyseme.inventories.dictionary_cache import is_dictionary, open_dictionary

MOUSE = ["a small rodent", "a <b>pointing</b> device"]
ESCAPED = MOUSE[1].replace("<", "&lt;")
SHEET = f"word,sense,pos,definition\nmouse,m1,n.,{MOUSE[0]}\nmouse,m2,Noun,{MOUSE[1]}\n"
POINTER = {"glosses": ["plural of mouse"], "form_of": [{"word": "mouse"}]}
WIKTEXTRACT = [
    {"word": "mice", "pos": "noun", "lang_code": "en", "senses": [POINTER]},
    {
        "word": "mouse",
        "pos": "noun",
        "lang_code": "en",
        "senses": [{"glosses": [g]} for g in MOUSE],
    },
    {"word": "moose", "pos": "noun", "lang_code": "en", "senses": [{"tags": ["no-gloss"]}]},
]
TEI = f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
<entry xml:lang="en" xml:id="m"><form type="lemma"><orth>mouse</orth></form>
<form type="inflected"><orth>mice</orth></form><gramGrp><gram type="pos">noun</gram></gramGrp>
<sense xml:id="m"><def>{MOUSE[0]}</def></sense>
<sense xml:id="m2"><def>{ESCAPED}</def></sense></entry>
<entry xml:lang="en"><form type="lemma"><orth>moose</orth></form></entry></body></text></TEI>"""
LIFT = f"""<lift version="0.13"><entry id="m">
<lexical-unit><form lang="en"><text>mouse</text></form></lexical-unit>
<variant><form lang="en"><text>mice</text></form></variant>
<sense><grammatical-info value="Noun"/><gloss lang="en"><text>{MOUSE[0]}</text></gloss></sense>
<sense><grammatical-info value="Noun"/>
<definition><form lang="en"><text>{ESCAPED}</text></form></definition></sense></entry>
<entry><lexical-unit><form lang="en"><text>moose</text></form></lexical-unit></entry></lift>"""
TERMS = [
    *(["mouse", "", "n", "", 0, [gloss], 1, ""] for gloss in MOUSE),
    ["mice", "", "n", "", 0, [["mouse", ["plural"]]], 2, ""],
    ["moose", "", "n", "", 0, [{"type": "image", "path": "a.png"}], 3, ""],
]
FILES = {
    "a.csv": f"{SHEET}mice,p,n,Plural of mouse.\nmoose,x,n,\n",
    "a.jsonl": "\n".join(map(json.dumps, WIKTEXTRACT)),
    "a.tei": TEI,
    "a.lift": LIFT,
    "a.zip": {"index.json": {"sourceLanguage": "en", "format": 3}, "term_bank_1.json": TERMS},
}
JMDICT = """<!DOCTYPE JMdict [<!ENTITY n "noun"><!ENTITY comp "computing">]><JMdict><entry>
<ent_seq>7</ent_seq><k_ele><keb>鼠</keb></k_ele><r_ele><reb>ねずみ</reb></r_ele>
<sense><pos>&n;</pos><gloss>mouse</gloss><gloss>rat</gloss></sense>
<sense><stagr>ねずみ</stagr><field>&comp;</field><gloss>grey</gloss></sense></entry></JMdict>"""


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for member, value in content.items():
                    archive.writestr(member, value if isinstance(value, str) else json.dumps(value))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def definitions(dictionary, word, pos="X"):
    return [dictionary.describe(sense).definition for sense in dictionary.senses(word, pos)]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_senses_forms_and_count(saved, name, caplog):
    dictionary = open_dictionary(saved(name, FILES[name]), "en")
    assert definitions(dictionary, "mouse", "NOUN") == definitions(dictionary, "mice") == MOUSE
    assert definitions(dictionary, "mouse", "VERB") == definitions(dictionary, "moose") == []
    assert "mice" in dictionary.forms_of("mouse")
    assert "passed over 1 with no definition" in caplog.text


def test_jmdict_is_found_by_kanji_and_kana(saved):
    dictionary = open_dictionary(saved("JMdict_e.xz", lzma.compress(JMDICT.encode())))
    assert dictionary.language == "ja"
    assert definitions(dictionary, "ねずみ", "NOUN") == ["mouse; rat", "grey"]
    first, second = dictionary.senses("鼠", "NOUN")
    assert (first.key, dictionary.describe(first).own_name) == ("7.1", "鼠[ねずみ].noun.1")
    assert dictionary.entry(second.label).subjects == ("computing",)


def test_cedict_is_found_in_both_scripts_and_follows_variants(saved):
    lines = "# CC-CEDICT\n銀行 银行 [yin2 hang2] /bank/CL:家[jia1]/\n"
    lines += "銀荇 银荇 [x] /variant of 銀行|银行[y]/\n"
    dictionary = open_dictionary(saved("cedict_ts.u8", lines))
    assert [definitions(dictionary, word) for word in ("銀行", "银行", "银荇")] == [["bank"]] * 3


@pytest.mark.parametrize(
    "content",
    [
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        SHEET.replace(",", "\t").encode("utf-16"),
        f"My glossary,,,\n\n{SHEET}\n,,,\n",
        f"Term,Definition,Category\nmouse,{MOUSE[0]},Things\nmouse,{MOUSE[1]},Things\n",
        f"word,meaning,description\nmouse,{MOUSE[0]},page 1\nmouse,{MOUSE[1]},page 2\n",
        f"Acronym,Expansion\nmouse,{MOUSE[0]}\nmouse,{MOUSE[1]}\n",
        f"Abbreviation,Meaning\nmouse,{MOUSE[0]}\nmouse,{MOUSE[1]}\n",
        f"Term,Meaning\n mouse ,{MOUSE[0]}\nmouse,{MOUSE[1]}\n",
        f"word,translation\nmouse,{MOUSE[0]}\nmouse,{MOUSE[1]}\nmouse,{MOUSE[0]}\n",
    ],
)
def test_sheets_are_read_as_people_save_them(saved, content):
    assert definitions(open_dictionary(saved("a.csv", content), "en"), "mouse") == MOUSE


def test_an_expansion_is_one_form_though_it_has_commas(saved):
    content = 'term,full form,aliases,definition\nRDT,"Research, Design","lab, works",a unit\n'
    dictionary = open_dictionary(saved("a.csv", content), "en")
    assert (
        definitions(dictionary, "lab") == definitions(dictionary, "Research, Design") == ["a unit"]
    )
    assert definitions(dictionary, "Research") == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "word,sense,sentence\nbank,1,A bank.\n", "a.csv: its columns.*polyseme train"),
        ("a.csv", f"{SHEET}mouse,m1,n,other\n", "row 4: the sense 'm1'.*row 2"),
        ("a.csv", f"{SHEET}{'x' * 501},x,n,long\n", "row 4: a headword has more than 500"),
        ("a.csv", f"{SHEET}x,x,n,{'y' * 100_001}\n", "row 4: a sense has more than 100,000"),
        ("a.csv", "word,definition\nmoose,\n", "no entry with a definition, only 1"),
        ("a.jsonl", FILES["a.jsonl"][:-9], "line 3: not JSON"),
        ("a.jsonl", '{"word": "a", "senses": [3]}', "line 1: not an entry"),
        ("a.tei", TEI[:-30], "line 6: malformed XML"),
        ("a.u8", "# CC-CEDICT\n銀行 bank\n", "line 2: '銀行 bank"),
        ("a.zip", {"index.json": {}, "term_bank_1.json": "[\n["}, "term_bank_1.json, line 2"),
        ("a.zip", {"index.json": {}, "term_bank_1.json": [["a"]]}, "term_bank_1.json, term 1"),
        ("a.zip", {"words.csv": SHEET}, "unpack it"),
        ("a.zip", b"PK\x03\x04 cut short", "damaged"),
        ("a.ifo", "StarDict's dict ifo file", r"a \.ifo file cannot be read"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_damaged_or_oversized_dictionary_is_refused_by_place(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        open_dictionary(saved(name, content), "en")


def test_a_failed_download_is_called_a_web_page(saved):
    with pytest.raises(InputError, match="this is a web page"):
        is_dictionary(saved("words.xml", "<html><body>Not found</body></html>"))


def test_too_many_senses_are_refused_at_the_first_past_the_limit(saved, monkeypatch):
    monkeypatch.setattr(dictionary_tables, "MOST_SENSES_OF_A_WORD", 1)
    with pytest.raises(InputError, match="row 3: 'mouse' has more than 1 senses"):
        open_dictionary(saved("a.csv", SHEET + "\n"), "en")


def test_a_long_sheet_is_refused_before_its_end_is_read(saved, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_SENSES_IN_A_SHEET", 1)
    with pytest.raises(InputError, match="row 3: more than 1 senses"):
        open_dictionary(saved("a.csv", SHEET + "a,b,c,d,e,f\n"), "en")


def test_an_edited_dictionary_is_compiled_again(saved):
    before = open_dictionary(saved("a.csv", SHEET), "en")
    after = open_dictionary(saved("a.csv", SHEET.replace("small", "furry!")), "en")
    assert definitions(after, "mouse")[0] == "a furry! rodent"
    assert before.digest != after.digest


def test_senses_of_a_word_that_share_an_id_get_names_of_their_own(saved):
    dictionary = open_dictionary(saved("a.csv", f"{SHEET}mouse,m1,verb,to hunt mice\n"), "en")
    names = [dictionary.describe(sense).own_name for sense in dictionary.every_sense("mouse")]
    assert names == ["mouse.noun.m1", None, "mouse.verb.m1"]


@pytest.mark.parametrize(
    ("headword", "expected"),
    [
        ("Application Programming Interface (API)", ["API", "Application Programming Interface"]),
        ("SLA (service level agreement)", ["service level agreement", "SLA"]),
        ("bank (of a river)", ["bank"]),
        ("to borrow", ["borrow"]),
        ("der Hund, -e", ["Hund"]),
        ("Katze, die", ["Katze"]),
        ("colour, color", ["colour", "color"]),
        ("log in / log on", ["log in", "log on"]),
        ("yes, sir", ["yes, sir"]),
    ],
)
def test_a_headword_is_stripped_to_what_a_text_has(headword, expected):
    assert list(bare_spellings(headword)) == expected


def test_a_phrase_lends_no_sense_to_a_word_that_has_its_own(saved):
    rows = "word,definition\nto date,until now\ndate,a day\nto lend,to give for a time\n"
    dictionary = open_dictionary(saved("a.csv", rows), "en")
    assert dictionary.headwords.irregular_lemmas("date", "") == []
    assert definitions(dictionary, "lend", "VERB") == ["to give for a time"]


def senses_read(path):
    senses = (it for it in read_dictionary(path) if isinstance(it, DictionarySense))
    return [(it.word, it.definition) for it in senses]


def test_what_is_nested_in_a_tei_entry_goes_to_its_own_headword(saved):
    def run_on(form, definition):
        return f"<re>{form}<sense><def>{definition}</def></sense></re>"

    entry = [
        "<form><orth>bank</orth></form>",
        '<sense><cit type="trans"><quote>Ufer</quote></cit><sense><def>edge</def></sense></sense>',
        '<sense><form type="collocation"><orth>break the ~</orth></form><def>ruin</def></sense>',
        run_on('<form type="derivative"><orth>banker</orth></form>', "a person"),
        run_on('<form><orth extent="suff">-note</orth></form>', "paper money"),
        run_on("<form><orth><oRef/> holiday</orth></form>", "a day off"),
    ]
    path = saved("a.tei", f"<TEI><entry>{''.join(entry)}</entry></TEI>")
    assert senses_read(path) == [
        ("bank", "Ufer: edge"),
        ("break the bank", "ruin"),
        ("banker", "a person"),
        ("bank holiday", "a day off"),
    ]
    assert sum(isinstance(it, PassedOver) for it in read_dictionary(path)) == 1


def test_wiktionarys_redirects_are_followed_and_its_feminines_are_not(saved):
    feminine = {"glosses": ["female equivalent of mouse"], "form_of": [{"word": "mouse"}]}
    entries = [
        WIKTEXTRACT[1],
        {"word": "doe", "pos": "noun", "lang_code": "en", "senses": [feminine]},
        {"word": "mous", "pos": "soft-redirect", "lang_code": "en", "redirects": ["mouse"]},
    ]
    dictionary = open_dictionary(saved("a.jsonl", "\n".join(map(json.dumps, entries))))
    assert definitions(dictionary, "doe") == feminine["glosses"]
    assert definitions(dictionary, "mous") == MOUSE


def test_a_reading_of_one_spelling_is_not_given_to_a_sense_of_another(saved):
    entry = """<JMdict><entry><k_ele><keb>歯黒</keb></k_ele><k_ele><keb>鉄漿</keb></k_ele>
    <r_ele><reb>はぐろ</reb></r_ele><r_ele><reb>かね</reb><re_restr>鉄漿</re_restr></r_ele>
    <sense><stagk>歯黒</stagk><gloss>dye</gloss></sense></entry></JMdict>"""
    assert [it.spellings for it in read_dictionary(saved("a.xml", entry))] == [("はぐろ",)]
    assert [pos_of_codes(it.split()) for it in ("n vulg", "v5r vt", "vs-i")] == [
        "NOUN",
        "VERB",
        "VERB",
    ]


def test_a_wordnet_is_no_dictionary(saved):
    assert not is_dictionary(saved("a.tsv", "09213565-n\teng:lemma\tbank\n"))
    assert not is_dictionary(saved("a.xml", "<LexicalResource/>"))


def test_a_language_that_the_file_lacks_is_refused(saved):
    with pytest.raises(InputError, match="has words of en, and none of 'de'"):
        open_dictionary(saved("a.lift", LIFT), "de")


def test_labels_and_pointers_are_understood():
    labels = ["v.tr.", "transitive verb", "sustantivo masculino", "n., v.", "idiom"]
    assert list(map(part_of_speech, labels)) == ["VERB", "VERB", "NOUN", None, None]
    texts = ["Plural of mouse.", "simple past of go", "form of government", "the future of work"]
    assert list(map(lemma_pointed_to, texts)) == ["mouse", "go", None, None]


@given(*[st.text("ab \n", max_size=5)] * 3)
def test_an_examples_span_survives_tidying_its_spaces(before, word, after):
    example = marked_example(before, word, after)
    start, end = example.span or (0, 0)
    assert example.text[start:end] == " ".join(word.split())


def test_every_real_sample_is_read(data, tmp_path):
    with tarfile.open(data / "dictionaries/formats.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    patterns = "cedict/* freedict-tei/*.tei.xz jmdict/* lift/**/*.lift tei-lex0/*.xml "
    patterns += "wiktextract/**/*.jsonl* yomitan/*.zip"
    senses, passed_over, files = Counter(), Counter(), 0
    for pattern in patterns.split():
        for path in (tmp_path / "formats").glob(pattern):
            kinds = Counter(map(type, read_dictionary(path)))
            senses[Path(pattern).parts[0]] += kinds[DictionarySense]
            passed_over[Path(pattern).parts[0]] += kinds[PassedOver]
            files += 1
    assert files == 68
    xml = (tmp_path / "formats/jmdict/JMdict_mini.xml").read_text("utf-8")
    # One of its entries has no sense.
    assert (senses["jmdict"], passed_over["jmdict"]) == (xml.count("<sense>"), 1)
    assert all(
        passed_over[name] < count / 3 for name, count in senses.items() if "tei-" not in name
    )


def test_a_loanword_does_not_give_its_language_to_the_whole_dictionary(tmp_path):
    entry = "<entry{}><form><orth>{}</orth></form><sense><def>{}</def></sense></entry>"
    words = ("mouse", "rat", "squirrel", "beaver")
    entries = [entry.format("", word, "a small animal with teeth that grow") for word in words]
    entries.append(entry.format(' xml:lang="fr"', "souris", "the word for a mouse"))
    (path := tmp_path / "a.tei").write_text(f"<TEI>{''.join(entries)}</TEI>", "utf-8")
    assert open_dictionary(path).language == "en"
    assert open_dictionary(path, "en").every_sense("mouse")


def test_a_dictionary_that_is_saved_while_it_is_compiled_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", str(tmp_path / "cache"))
    (path := tmp_path / "a.csv").write_text(SHEET, "utf-8")

    def saved_meanwhile(path):
        path.write_text(SHEET.replace("mouse", "rat"), "utf-8")
        return read_dictionary(path)

    with monkeypatch.context() as patch:
        patch.setattr("polyseme.formats.dictionaries.reading.read_dictionary", saved_meanwhile)
        with pytest.raises(InputError, match="changed while"):
            open_dictionary(path)
    path.write_text(SHEET, "utf-8")
    assert open_dictionary(path).every_sense("mouse")
