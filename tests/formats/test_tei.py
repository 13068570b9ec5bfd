from itertools import count

import pytest
from saved_files import read, said, tei, texts

from polyseme import InputError
from polyseme.corpora.reading import (
    ReadOptions,
    corpus_files,
    files_read,
    input_files,
    read_for_tagging,
)
from polyseme.uses.sources import sources_of


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<head>One</head><p>She <hi>sa</hi>t\n   <!-- x -->down.</p>", ["One", "She sat down."]),
        (
            "<p>A <choice>\n<sic>bnak</sic>\n<corr>bank</corr></choice> <del>x</del> "
            "<sic>y</sic></p>",
            ["A bank y"],
        ),
        ('<p>The ri\n<lb break="no"/>\nver<pb/><fw>2</fw>bank</p>', ["The river\nbank"]),
        (
            "<p>She sat<note><p>A note</p></note> down.</p><p>So</p>",
            ["She sat down.", "A note", "So"],
        ),
        ('<s><w>She</w><w>ca</w><w join="left">n\'t</w><pc>.</pc></s>', ["She can't."]),
        ('the<milestone unit="line"/>bank', ["the\nbank"]),
        (
            'mother<pc force="strong">-</pc>\n<lb break="no"/>in-law, ba-<lb break="no"/>nk',
            ["mother-in-law, bank"],
        ),
        ("<abbr>Dr</abbr><expan>Doctor</expan> Lee", ["Doctor Lee"]),
        ("<abbr>UN</abbr> (<expan>United Nations</expan>)", ["UN (United Nations)"]),
        ("<abbr>Dr</abbr><expan/> Lee, <abbr>MD</abbr><abbr>MA</abbr>", ["Dr Lee, MD MA"]),
        ("<expan><abbr>Aug</abbr><ex>ustus</ex></expan>", ["Augustus"]),
        ('<w>ba<milestone unit="line"/>nk</w>', ["bank"]),
        ("<lg><l>She sat</l><l>down</l></lg>", ["She sat\ndown"]),
        ("The <app><rdg/><rdg>bank</rdg><rdg>shore</rdg><wit>A</wit></app>", ["The bank"]),
        ("<app><rdgGrp><rdg>shore</rdg></rdgGrp><rdgGrp><lem>bank</lem></rdgGrp></app>", ["bank"]),
        ('bank<app from="#a"><lem>bank</lem></app><app loc="1"><rdg>shore</rdg></app>', ["bank"]),
        ("<choice><unclear>bank</unclear><unclear>tank</unclear></choice>", ["bank"]),
        (
            "<expan><abbr>ba</abbr><am>~</am><ex>nk</ex></expan> <abbr>Mr<am>.</am></abbr>",
            ["bank Mr."],
        ),
        (
            "<entry><form><orth>bank</orth></form><pos>noun</pos><def>side</def></entry>",
            ["bank noun side"],
        ),
        ("<name>Ann</name><placeName>Rome</placeName>'s<gap/>bank", ["Ann Rome's bank"]),
        (
            'go-<lb break="no"/><pb/>vernment of Anglo-<lb break="no"/>Saxons',
            ["government of Anglo-Saxons"],
        ),
        (
            'bank<hi rend="sup">1</hi> of Capt<hi rend="sup">n</hi><ref target="#n">*</ref>',
            ["bank of Captn"],
        ),
        ('A b<gap unit="char"><desc>•</desc></gap>and, a <g ref="#per"/>son', ["A bˍand, a ˍson"]),
        ('ba<g ref="char:EOLhyphen"/>nk ba∣nk ba¬\n<lb/>nk b<g>a</g>nk', ["bank bank bank bank"]),
        ("said<q>go</q>and", ["said go and"]),
        ("<restore><del>bank</del></restore><surplus>bank</surplus>", ["bank"]),
    ],
    ids=count(),
)
def test_tei_gives_the_reading_text(body, expected):
    assert texts("a.xml", tei(body)) == expected


def test_each_document_of_a_tei_corpus_has_its_own_header():
    header = (
        "<fileDesc><titleStmt><title>A <hi>Tale</hi></title><author>Anon</author></titleStmt>"
        '<publicationStmt><date>2020</date></publicationStmt><sourceDesc><date when="1850"/>'
        "</sourceDesc></fileDesc>"
    )
    corpus = f"<teiCorpus><teiHeader/>{tei('<p>One</p>', header)}{tei('<p>Two</p>')}</teiCorpus>"
    assert [(s.source, s.text, said(s)) for s in read("c", corpus)] == [
        ("c#1", "One", {"title": "A Tale", "author": "Anon", "date": "1850"}),
        ("c#2", "Two", {}),
    ]


def source(*entries):
    bibls = (f'<bibl type="{kind}"><date>{date}</date></bibl>' for kind, date in entries)
    return f"<sourceDesc>{''.join(bibls)}</sourceDesc>"


@pytest.mark.parametrize(
    ("header", "date", "doubt"),
    [
        (source(("digitalSource", 2000), ("firstEdition", 1844)), "1844", "dates 1844, 2000"),
        (source(("printSource", "May 1870"), ("firstEdition", 1844)), "1844", "dates 1844, 1870"),
        (source(("", 1850)) + '<creation><date when="1821"/></creation>', "1821", "1821 is taken"),
        (source(("digitalSource", 2000)), None, "only a digital copy"),
        (source(("digitalSource", 1844)), "1844", ""),
        ("<sourceDesc><event><date>1415</date></event><date>1599</date></sourceDesc>", "1599", ""),
        ('<creation><date notBefore="1601" notAfter="1603">Late</date></creation>', "1601", ""),
        (
            "<sourceDesc><author><date>1804</date></author><date>1844</date></sourceDesc>",
            "1844",
            "",
        ),
    ],
    ids=count(),
)
def test_a_document_has_the_date_of_the_work_and_a_conflict_is_reported(
    header, date, doubt, caplog
):
    (sentence,) = read("a.xml", tei("<p>One</p>", header))
    assert sentence.metadata.get("date") == date
    assert [doubt in line for line in caplog.messages] == [True] * bool(doubt)


def test_a_letter_is_dated_by_its_sending_and_not_by_its_edition():
    sent = '<correspDesc><correspAction type="sent"><date when="1796-01-09"/></correspAction>'
    header = f"<sourceDesc><date>1932</date></sourceDesc>{sent}</correspDesc>"
    (letter,) = read("a.xml", f"<TEI><teiHeader>{header}</teiHeader><text>Dear</text></TEI>")
    assert said(letter) == {"date": "1796-01-09"}


def test_a_transcription_by_pages_is_read_only_where_there_is_no_other_text(caplog):
    pages = "<sourceDoc><surface><line>The</line><line>bank</line></surface></sourceDoc>"
    documents = f"<TEI>{pages}<text>The bank</text></TEI><TEI>{pages}<text><p/></text></TEI>"
    assert texts("a.xml", f"<teiCorpus>{documents}</teiCorpus>") == ["The bank", "The\nbank"]
    assert "transcriptions in <sourceDoc> (1)" in caplog.text


def test_every_author_is_kept_once_and_only_the_first_title():
    authors = "".join(f"<author>{name}</author>" for name in ("Beaumont", "Fletcher", "Beaumont"))
    header = f"<titleStmt><title>A</title><title>B</title>{authors}</titleStmt>"
    (sentence,) = read("a.xml", tei("<p>One</p>", header))
    assert said(sentence) == {"title": "A", "author": "Beaumont; Fletcher"}


def test_an_author_of_several_elements_is_a_name():
    name = "<persName><surname>Goethe</surname><forename>Johann</forename></persName>"
    header = f"<titleStmt><author>{name}<idno>Q5879</idno></author></titleStmt>"
    assert said(read("a.xml", tei("<p>One</p>", header))[0]) == {"author": "Goethe Johann"}


def corpus_of(folder, *hrefs, name="corpus.xml"):
    includes = "".join(f'<xi:include href="{href}"/>' for href in hrefs)
    (folder / "texts").mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(
        f'<teiCorpus xmlns:xi="http://www.w3.org/2001/XInclude"><teiHeader/>{includes}</teiCorpus>'
    )
    return folder / name


def test_included_documents_are_read_once_and_count_as_inputs(tmp_path):
    corpus = corpus_of(tmp_path, "texts/a%20b.xml", "texts/c.xml")
    for name in ("a b", "c"):
        (tmp_path / f"texts/{name}.xml").write_text(tei(f"<p>{name}</p>"))
    sentences = read_for_tagging(corpus, ReadOptions(), "en")
    assert [(s.source[-2:], s.text) for s in sentences] == [("#1", "a b"), ("#2", "c")]
    assert corpus_files(tmp_path) == [corpus]
    assert tmp_path / "texts/c.xml" in files_read([corpus])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_include_after_a_long_header_counts_once_though_it_is_named_too(tmp_path, encoding):
    corpus, text = tmp_path / "corpus.xml", tmp_path / "a.xml"
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="a.xml"/>'
    header = f"<teiHeader>{'<p>Speaker</p>' * 6000}</teiHeader>"
    corpus.write_text(f"<teiCorpus>{header}{include}</teiCorpus>", encoding)
    text.write_text(tei("<p>One</p>"))
    assert input_files([tmp_path]) == input_files([text, corpus]) == [corpus]
    assert [source.content for source in sources_of([text, corpus], ReadOptions())] == [corpus]


@pytest.mark.parametrize(
    ("href", "cause"),
    [
        ("../other.xml", "outside"),
        ("link.xml", "outside"),
        ("http://127.0.0.1:1/a.xml", "outside"),
        ("gone.xml", "no such file"),
        ("corpus.xml", "included again"),
    ],
)
def test_an_include_that_may_not_be_read_is_refused_by_name(tmp_path, href, cause):
    corpus = corpus_of(tmp_path / "corpus", href)
    (tmp_path / "other.xml").write_text(tei("<p>Private</p>"))
    corpus.with_name("link.xml").symlink_to(tmp_path / "other.xml")
    with pytest.raises(InputError, match=f"{href}.*{cause}"):
        list(read_for_tagging(corpus, ReadOptions(), "en"))


def test_includes_nest_up_to_the_limit(tmp_path):
    files = [corpus_of(tmp_path, f"{n + 1}.xml", name=f"{n}.xml") for n in range(17)]
    (tmp_path / "17.xml").write_text(tei("<p>One</p>"))
    assert [s.text for s in read_for_tagging(files[1], ReadOptions(), "en")] == ["One"]
    with pytest.raises(InputError, match="over 16 deep"):
        list(read_for_tagging(files[0], ReadOptions(), "en"))


def test_the_usual_named_characters_are_read_and_the_dtd_is_not(tmp_path):
    (dtd := tmp_path / "tei.dtd").write_text("Parsing this would fail.")
    body = "<p>Caf&eacute;&mdash;<hi>&Eacute;</hi>t&eacute;</p>"
    assert texts("a.xml", f'<!DOCTYPE TEI SYSTEM "{dtd}">{tei(body)}') == ["Café—Été"]


@pytest.mark.parametrize(
    ("prolog", "message"),
    [('[<!ENTITY e "x">]', "declares XML entities"), ('SYSTEM "tei.dtd"', "&e; is not expanded")],
)
def test_an_entity_in_tei_is_not_dropped_in_silence(prolog, message):
    for text in ("a &e; b", "<hi>a</hi>&e;"):
        with pytest.raises(InputError, match=message):
            read("a.xml", f"<!DOCTYPE TEI {prolog}>{tei(f'<p>{text}</p>')}")


def test_a_word_that_lacks_letters_gets_no_sense(en_small):
    (text,) = texts("a.xml", tei("A b{0}and and a {0}son ban{0} it.".format('<gap unit="char"/>')))
    assert [target.text for target in en_small(text).targets if target.sense] == []
