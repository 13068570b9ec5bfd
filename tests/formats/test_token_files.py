"""Vertical files and CoNLL-U, in and out."""

import re
import tarfile

import pytest
from lxml import etree
from manual import ROOT, blocks
from saved_files import read, said, texts, written

from polyseme import InputError
from polyseme.corpora.reading import read_with_senses
from polyseme.formats.metadata import document_of, key_named
from polyseme.formats.writers.vertical import COLUMNS

VERTICAL = """<corpus>
<doc id="d1" genre="news">
<p id="p1">
<s id="1">
R&amp;D\tNN\tr&amp;d
<name type="x">
bank\tNN\tbank
</name>
<g/>
.\tSENT\t.
</s>
<s>
<\tSYM\t<
3\tCD
</s>
</p>
</doc>
<doc id='d2' genre=fiction>
<s>
bank\tVV\tbank
</s>
</doc>
</corpus>
"""


def conllu(*lines, width=10):
    """From lines whose fields are separated by spaces. MISC follows a bar."""
    rows = []
    for line in lines:
        start, _, misc = line.partition(" | ")
        fields = [*start.split(" "), *"_" * 9][:9] + [misc or "_"] + ["*"] * (width - 10)
        rows.append(line if not line or line.startswith("#") else "\t".join(fields))
    return "\n".join(rows) + "\n\n"


def test_a_vertical_file_gives_its_tokens_and_its_structures():
    assert [(s.source, s.start, s.text, said(s)) for s in read("corpus.txt", VERTICAL)] == [
        (
            "corpus.txt#d1",
            0,
            "R&D bank.",
            {"id": "d1", "genre": "news", "p.id": "p1", "sent_id": "1"},
        ),
        ("corpus.txt#d1", 10, "< 3", {"id": "d1", "genre": "news", "p.id": "p1"}),
        ("corpus.txt#d2", 0, "bank", {"id": "d2", "genre": "fiction"}),
    ]


def test_without_sentence_tags_a_stop_or_a_structure_ends_one():
    content = "She\tPP\nsat\tV\n.\tSENT\n)\t)\nWe\tPP\n\nSo\tRB\n<p>\nOh\tUH\n"
    assert texts("a.vrt", content) == ["She sat . )", "We", "So", "Oh"]


def test_columns_that_are_named_are_used():
    content = (
        "<!-- #vrt positional-attributes: ref word pos lemma -->\n<s>\n1\tsat\tVERB\tsit\n</s>"
    )
    ((token,),) = [sentence.tokens for sentence in read("a", content)]
    assert (token.form, token.lemma, token.pos) == ("sat", "sit", "VERB")


def test_a_key_is_found_by_the_names_that_other_tools_give_it():
    for name in ("genre", "Genre", "doc.genre", "text_genre"):
        assert key_named(["id", "genre"], name) == "genre"
    assert key_named(["meta::genre"], "genre") == "meta::genre"
    assert key_named(["newdoc"], "doc") == "newdoc"
    assert key_named(["genre"], "year") is None


def test_tagging_a_vertical_file_only_adds_columns():
    lines = written("out.vrt", read("a.vrt", VERTICAL), "a\t<b>").decode().splitlines()
    assert all(new.startswith(old) for old, new in zip(VERTICAL.splitlines(), lines, strict=True))
    rows = [line.split("\t") for line in lines if "\t" in line]
    assert {len(row) for row in rows} == {3 + len(COLUMNS)}
    assert [row[3] for row in rows] == ["_", "a &lt;b&gt;", "_", "_", "_", "a &lt;b&gt;"]


def test_text_is_written_as_a_vertical_file_that_is_xml_and_retags_to_itself():
    sheet = 'Publication year,text,=\n1999,"A <s> & the bank. Oh\x1b!","""><x"\n'
    once = written("out.vrt", read("a.csv", sheet))
    (document,) = etree.fromstring(b"<corpus>" + once + b"</corpus>").iter("doc")
    assert {"1999", '"><x'} < set(document.attrib.values())
    again = read("out.vrt", once)
    assert [s.forms for s in again] == [s.forms for s in read("a.csv", sheet)]
    assert again[0].metadata["publication_year"] == "1999"
    assert written("twice.vrt", again) == once


def test_the_manuals_cwb_encode_declares_every_column_and_tag():
    (command,) = [own for own in blocks(ROOT / "docs/files.md", "text") if "cwb-encode" in own]
    lines = written("out.vrt", read("a.txt", "A bank, then.\n\nMore.")).decode()
    assert re.findall(r"-P (\w+)", command) == ["pos", "lemma", *COLUMNS]
    assert {line.count("\t") for line in lines.splitlines()} == {0, command.count("-P ")}
    assert set(re.findall(r"(?m)^<(\w+)", lines)) == set(re.findall(r"-[S0] (\w+)", command))


def test_files_whose_columns_differ_are_not_written_as_one():
    for other in (read("a.txt", "A bank."), read("b.vrt", "a\tb\tc\td\n")):
        with pytest.raises(InputError, match="-o FOLDER/"):
            written("out.vrt", read("a.vrt", VERTICAL) + other)
    with pytest.raises(InputError, match="-o FOLDER/"):
        written("out.conllu", read("a", conllu("1 a")) + read("b", conllu("1 a", width=11)))


def test_the_text_of_conllu_is_that_of_its_range_lines():
    words = ["1 I", "2-3 can't", "2 ca", "3 n't", "4-5 del | SpaceAfter=No", "4 de", "5 el", "6 ."]
    (sentence,) = read("a", conllu(*words))
    assert (sentence.text, sentence.forms) == ("I can't del.", ["I", "ca", "n't", "de", "el", "."])
    assert [sentence.slice(t.start, t.end) for t in sentence.tokens[1:5]] == [
        "ca",
        "n't",
        "d",
        "el",
    ]
    assert texts("a", conllu("# text = A bank.", "1 A", "2 bank", "3 .")) == ["A bank."]
    assert texts("a", conllu("# text = Other words", "1 A", "2 bank")) == ["A bank"]


def test_conllu_as_parsers_write_it(caplog):
    content = conllu("0.1 x", "1 A a DET", "2 ~ ~ SPACE", "3 bank bank NN").replace("~", " ")
    (sentence,) = read("a", content)
    assert [(t.form, t.pos) for t in sentence.tokens] == [("A", "DET"), ("bank", None)]
    assert "line 4: 'NN' is not a universal" in caplog.text
    assert written("out.conllu", [sentence]).decode().startswith(content[:-3] + "Sense=s%1")


def test_comments_are_metadata_of_their_sentence_or_their_document():
    content = conllu(
        *("# newdoc id = a", "# genre = news", "# sent_id = 1", "# speaker = X", "1 A", ""),
        *("# sent_id = 2", "1 B", "", "# newdoc", "1 C"),
    )
    sentences = read("a", content)
    assert list(map(said, sentences)) == [
        {"newdoc": "a", "genre": "news", "sent_id": "1", "speaker": "X"},
        {"newdoc": "a", "genre": "news", "sent_id": "2"},
        {"newdoc": "2"},
    ]
    assert len(set(map(document_of, sentences))) == 2


PLUS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE"
SENSE = "Sense=s%1|Synset=1-n|SenseConfidence=0.750"


@pytest.mark.parametrize("heading", [[PLUS], []])
def test_further_columns_are_kept(heading):
    content = conllu(*heading, "1 A", "2 bank", width=11)
    expected = conllu(*heading, "1 A", f"2 bank | {SENSE}", width=11)
    assert written("out.cupt", read("a", content)).decode() == expected


def test_conllu_plus_is_read_by_its_columns_and_gains_misc():
    content = "# global.columns = FORM UPOS\n#\tSYM\nbank\tNOUN\n\n"
    sentences = read("a", content)
    assert [(t.form, t.pos) for t in sentences[0].tokens] == [("#", "SYM"), ("bank", "NOUN")]
    assert written("out.conllu", sentences).decode() == (
        f"# global.columns = FORM UPOS MISC\n#\tSYM\t_\nbank\tNOUN\t{SENSE}\n\n"
    )


@pytest.mark.needs("conllu")
def test_the_conllu_package_reads_what_text_becomes():
    import conllu as package

    sheet = 'year,source,text\n1999,x,"A bank,\nso.\n\nCafe\u0301s shut."\n2000,y,No.\n'
    content = written("out.conllu", read("a.csv", sheet), "a b|c")
    first, second, third = package.parse(content.decode())
    assert [s.metadata["text"] for s in (first, second)] == ["A bank, so.", "Cafés shut."]
    assert [s.metadata.get("newdoc id") for s in (first, second, third)] == [
        "a.csv:2",
        None,
        "a.csv:3",
    ]
    assert first[1]["misc"]["Sense"] == "a%20b%7Cc"
    assert [s.metadata["year"] for s in read("out.conllu", content)] == ["1999", "1999", "2000"]


def test_raganato_output_has_what_other_readers_expect():
    root = etree.fromstring(written("out.data.xml", read("a.txt", "A <b> bank.")))
    assert root.get("lang") == "en"
    assert all(word.get("lemma") and word.get("pos") for word in root.iter("wf", "instance"))
    assert "".join(root.itertext()).split() == read("a.txt", "A <b> bank.")[0].forms


@pytest.mark.parametrize(
    ("archive", "member", "n_sentences"),
    [
        ("streusle", "streusle/dev/streusle.ud_dev.conllulex", 554),
        ("parseme-en", "parseme-en/data/parseme_en/train.cupt", 3471),
    ],
)
def test_published_corpora_are_written_as_they_were_read(data, archive, member, n_sentences):
    with tarfile.open(data / f"rawtext/{archive}.tar.xz") as opened:
        content = opened.extractfile(member).read()
    sentences = read("unnamed", content)
    assert len(sentences) == n_sentences
    assert written("out.conllu", sentences, None).strip() == content.strip()


def test_semeval_in_spanish_has_its_language_and_only_its_keyed_instances(data):
    folder = data / "multilingual/semeval"
    sentences = list(read_with_senses(folder / "semeval2015-es.data.xml.xz"))
    keyed = {
        line.split()[0]
        for line in (folder / "semeval2015-es.gold.key.txt").read_text().splitlines()
    }
    assert {target.id for s in sentences for target in s.targets} == keyed
    assert {sentence.language for sentence in sentences} == {"es"}
