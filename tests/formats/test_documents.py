import io

import pytest
from saved_files import docx, read, run, said, tei, texts

from polyseme import InputError


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            '<title>Rivers</title><p>She sat on the <span class="a">ba</span>nk &amp;\n  read.</p>',
            ["Rivers", "She sat on the bank & read."],
        ),
        ("<style>p {}</style><script>a = '<p>x'</script><!-- y --><p>One<p>Two", ["One", "Two"]),
        ("<table><tr><td>One<td>Two</table><ul><li>Three<li>Four", ["One", "Two", "Three", "Four"]),
        ("one<br>line<br> <br>next", ["one\nline", "next"]),
        ("<pre>one\nline\n\nnext</pre>", ["one\nline", "next"]),
        ("<html><body>One</body></html><p>Late", ["One", "Late"]),
        ("<font>" * 2000 + "Deep", ["Deep"]),
        ("", []),
    ],
    ids=range(8),
)
def test_a_page_gives_the_text_that_a_browser_shows(page, expected):
    assert texts("page.html", page) == expected


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<html><meta charset="koi8-r"><p>лук</p>'
    assert texts("page", page.encode("koi8-r")) == texts("page", page) == ["лук"]


def test_wikiextractors_documents_have_their_attributes():
    first, second = read(
        "wiki_00",
        '<doc id="7" url="u?a=1&b" title="The "Bank" > all">\nA title\n\n</doc>\n'
        '<doc id="8" title="B">\nShe sat &amp; read.\n</doc>\n',
    )
    assert said(first) == {"id": "7", "url": "u?a=1&b", "title": 'The "Bank" > all'}
    assert (second.source, second.start, second.text) == ("wiki_00#8", 0, "She sat & read.")


def test_a_word_document_has_its_changes_accepted_and_its_notes_last(caplog):
    body = (
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run('She sat on the ba')}{run('nk ')}"
        f"<w:del><w:r><w:delText>and slept</w:delText></w:r></w:del><w:ins>{run('today.')}</w:ins>"
        "<w:r><w:instrText>PAGE</w:instrText></w:r></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('A')}<w:r><w:tab/></w:r>{run('cell')}</w:p></w:tc></w:tr>"
        f"</w:tbl><w:p><w:Choice><w:p>{run('A box')}</w:p></w:Choice>"
        f"<w:Fallback><w:p>{run('A box')}</w:p></w:Fallback></w:p>"
    )
    content = docx(body, footnotes=f"<w:p>{run('A note')}</w:p>", header1=run("Page"), footer1="")
    assert texts("a.docx", content) == ["She sat on the bank today.", "A\tcell", "A box", "A note"]
    assert caplog.messages[0].endswith("its headers are not read.")


@pytest.mark.needs("docx")
def test_a_document_from_python_docx():
    from docx import Document

    document = Document()
    document.add_heading("Rivers")
    document.add_paragraph("She sat on the ").add_run("bank.").bold = True
    document.add_table(1, 2).cell(0, 1).text = "A cell"
    document.save(content := io.BytesIO())
    assert texts("a", content.getvalue()) == ["Rivers", "She sat on the bank.", "A cell"]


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
        ("<lg><l>She sat</l><l>down</l></lg>", ["She sat\ndown"]),
    ],
    ids=range(6),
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


@pytest.mark.parametrize(
    ("prolog", "message"),
    [('[<!ENTITY e "x">]', "declares XML entities"), ('SYSTEM "tei.dtd"', "&e; is not expanded")],
)
def test_an_entity_in_tei_is_not_dropped_in_silence(prolog, message):
    for text in ("a &e; b", "<hi>a</hi>&e;"):
        with pytest.raises(InputError, match=message):
            read("a.xml", f"<!DOCTYPE TEI {prolog}>{tei(f'<p>{text}</p>')}")
