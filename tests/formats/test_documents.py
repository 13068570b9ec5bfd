import io
from itertools import count

import pytest
from saved_files import docx, mail, read, run, said, srt, texts, vtt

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
        (
            "<a href=/>Home</a><a href=/b>Bank</a>, <a href=x>ba</a><a href=x>nk</a>",
            ["Home Bank, bank"],
        ),
        ("river<img src=a>bank<span style='display: block'>Next</span>", ["river bank", "Next"]),
        ("ba<p hidden>x</p>nk<dialog>x</dialog><noscript>x</noscript><del>x</del>", ["bank"]),
        ("<body hidden><p hidden=until-found>One<i style='DISPLAY:none'>x</i>", ["One"]),
        ("bank<sup><a href=#n>1</a></sup>, bank<sup>a</sup>, it<sup>[2]</sup>", ["bank, bank, it"]),
        ("bank<a href='#n'>[1]</a> in part <a href='#p'>1</a>", ["bank in part 1"]),
        ("1<sup>st</sup> M<sup>r</sup> Rev<sup>d</sup> m<sup>2</sup>", ["1st Mr Revd m2"]),
        ("H<sub>2</sub>O by the bank<sub>1</sub>", ["H2O by the bank 1"]),
        ("bank<sup>1</sup>and go<sup>2</sup> 5km<sup>2</sup>", ["bank and go 5km2"]),
        ("1990<sup>12</sup> XVIII<sup>e</sup>", ["1990¹² XVIIIe"]),
        ("bank<span role=doc-pagebreak>12</span>and", ["bank and"]),
        ("<embed src=a.mid hidden=true><h1>One</h1><p>ba<wbr>nk", ["One", "bank"]),
        ("<p hidden>x<section>One</section><main>Two</main>", ["One", "Two"]),
        ("<p><img alt=T>HE bank<img alt='A map'>side", ["THE bank side"]),
        ("<img alt=T>he <img alt=X>Follow", ["The X Follow"]),
        ("ba<span epub:type=pagebreak></span>nk<hr role=doc-pagebreak>Two", ["bank", "Two"]),
        ("<p style='display:flex'><b>river</b><b>ba<i>nk</i></b>", ["river bank"]),
        ("10<sup>-3</sup>", ["10⁻³"]),
        ("Smith<sup>a,b</sup> and Jones<sup>1, c,*</sup>", ["Smith and Jones"]),
        ("bank<sup>note</sup> bank<sup>NEW</sup> M<sup>lles</sup>", ["bank note bank NEW Mlles"]),
    ],
    ids=count(),
)
def test_a_page_gives_the_text_that_a_browser_shows(page, expected):
    assert texts("page.html", page) == expected


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<html><meta charset="koi8-r"><p>лук</p>'
    assert texts("page", page.encode("koi8-r")) == texts("page", page) == ["лук"]


@pytest.mark.parametrize("n_rules", [200, 10_000])
@pytest.mark.parametrize(
    ("word", "charset"),
    [("Łąka", "iso-8859-2"), ("Břeh", "windows-1250"), ("лук", "koi8-r"), ("土手", "shift_jis")],
)
def test_the_declaration_holds_however_far_off_the_text_is(word, charset, n_rules):
    page = f"<html><meta charset={charset}><style>{'p {top: 0}' * n_rules}</style><p>{word}"
    assert texts("a.html", page.encode(charset)) == [word]


def test_what_a_page_hides_is_said_in_one_line(caplog):
    read("a.html", "<p hidden>a<b>b</b></p><p hidden>c</p><script>d</script>bank<sup>1</sup>")
    (line,) = caplog.messages
    assert line.endswith("a.html: not read: hidden text (2), footnote marks (1).")


@pytest.mark.parametrize("end", ["", "-->", "--></html>\n"])
def test_a_comment_that_swallows_the_rest_of_a_page_is_reported(caplog, end):
    assert texts("a.html", f"<p>One<!-- <p>Two</p>\r\n{end}") == ["One"]
    assert ("never closed" in caplog.text) == (not end)


@pytest.mark.parametrize(
    ("rest", "is_lost"),
    [
        ('href="x>link</a> two<p>Three <a href="y">', True),
        ('href="x>link</a> two', True),
        ('href="x">', False),
        ('href="data:text/html,<b>x</b>" title="a>b</a>">', False),
    ],
)
def test_an_address_that_swallows_text_is_reported(caplog, rest, is_lost):
    assert texts("a.html", f"<p>One <a {rest}") == ["One"]
    assert ("whose quote is not closed (1)" in caplog.text) == is_lost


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
        f"</w:tbl><w:p><w:AlternateContent><w:Choice><w:p>{run('A box')}</w:p></w:Choice>"
        f"<w:Fallback><w:p>{run('A box')}</w:p></w:Fallback></w:AlternateContent></w:p>"
    )
    content = docx(body, footnotes=f"<w:p>{run('A note')}</w:p>", header1=run("Page"), footer1="")
    assert texts("a.docx", content) == ["She sat on the bank today.", "A\tcell", "A box", "A note"]
    assert caplog.messages[0].endswith("not read: deletions (1), headers (1).")


def test_a_drop_cap_a_fraction_and_an_empty_field_in_word(caplog):
    initial = f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("W")}</w:p>'
    prompt = f"<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent>"
    fraction = f"<w:oMath><w:num>{run('cost')}</w:num><w:den>{run('time')}</w:den></w:oMath>"
    body = f"{initial}<w:p>{run('ater')}<w:sdt>{prompt}</w:sdt>{run('is')}{fraction}</w:p>"
    assert texts("a.docx", docx(body)) == ["Water is cost time"]
    assert "prompts of empty fields (1)" in caplog.text


def test_text_that_word_hides_by_a_style_is_left_out(caplog):
    styles = (
        '<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    shown = run("One", '<w:vanish w:val="0"/>') + run("x")
    was_hidden = run("Two", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>")
    hidden = run("x", '<w:rStyle w:val="B"/>')
    body = f'<w:p><w:pPr><w:pStyle w:val="B"/></w:pPr>{shown}</w:p><w:p>{hidden}{was_hidden}</w:p>'
    assert texts("a.docx", docx(body, styles=styles)) == ["One", "Two"]
    assert "hidden text (2)" in caplog.text


def test_what_a_word_document_imports_is_read_or_reported(caplog):
    parts = {
        "a.html": "<p>A page</p>",
        "b.mht": bytes(mail("<p>A café</p>", subtype="html")),
        "c.rtf": "{\\rtf1 x}",
    }
    links = "".join(f'<Relationship Id="{name}" Target="/word/{name}"/>' for name in parts)
    body = f"<w:p>{run('One')}</w:p>" + "".join(f'<w:altChunk w:id="{name}"/>' for name in parts)
    content = docx(body, **parts, **{"_rels/document.xml.rels": f"<links>{links}</links>"})
    assert texts("a.docx", content) == ["One", "A page", "A café"]
    assert "not read: imported documents" in caplog.text


@pytest.mark.needs("docx")
def test_a_document_from_python_docx():
    from docx import Document

    document = Document()
    document.add_heading("Rivers")
    document.add_paragraph("She sat on the ").add_run("bank.").bold = True
    document.add_table(1, 2).cell(0, 1).text = "A cell"
    document.save(content := io.BytesIO())
    assert texts("a", content.getvalue()) == ["Rivers", "She sat on the bank.", "A cell"]


def test_markdown_gives_its_text_and_front_matter(caplog):
    content = (
        "---\ntitle: 'Rivers'\ntags:\n  - a\n---\n# The *ba*nk\n\n"
        "See [this](http://a.org/bank), [that][b] and[^1] ![x](bank.png)[sic].\n\n"
        "```\nbank = 1\n```\n\n|A|B|\n|-|-|\n\n- One\n- `Two`\n\n[^1]: A note.\n\n[b]: /bank\n"
    )
    sentences = read("a.md", content)
    assert [s.text for s in sentences] == [
        "The bank", "See this, that and [sic].", "A", "B", "One", "Two", "A note.",
    ]  # fmt: skip
    assert said(sentences[0]) == {"title": "Rivers"}
    assert caplog.messages[0].endswith("not read: blocks of code (1), footnote marks (1).")


@pytest.mark.parametrize("margin", ["", "> "])
def test_cells_that_a_table_of_markdown_has_no_column_for_are_counted(caplog, margin):
    rows = ["|A|B|", "|-|-|", "|One|Two|lost|lost|", "Three|Four \\| five| |"]
    content = "".join(f"{margin}{row}\r\n" for row in rows)
    assert texts("a.md", content) == ["A", "B", "One", "Two", "Three", "Four | five"]
    assert caplog.messages[0].endswith("not read: cells beyond their table's header (2).")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_plain_paragraph_of_markdown_keeps_its_offsets(end):
    content = "\n# A [title](url)\n- **a**\n- b\n\n\n She sat.  We\nleft.\n".replace("\n", end)
    last = read("a.md", content)[-1]
    assert last.text == content[last.start :].strip() == f"We{end}left."


def test_a_message_gives_its_text_once_with_its_headers_as_metadata(caplog):
    message = mail("> She sat by\n> the café.\n\nSo?", "base64", "iso-8859-1")
    message["Subject"], message["Date"] = "Café", "Tue, 5 Mar 2024 23:30:00 -0500"
    message.add_alternative("<p>She sat by the café.<p>So?", subtype="html")
    message.add_attachment("A bank statement.", filename="a.txt")
    first, second = read("unnamed", bytes(message))
    assert (first.text, second.text) == ("She sat by\nthe café.", "So?")
    assert said(first) == {
        "from": "ann@example.org",
        "subject": "Café",
        "date": "2024-03-05T23:30:00-05:00",
    }
    assert caplog.messages[0].endswith("not read: attachments (1).")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_message_of_an_mbox_is_a_document(end):
    envelope = "From ann@example.org Tue Mar  5 10:00:00 2024\n"
    content = (
        f"{envelope}From: a\nContent-Type: text/html\n\n<p>One\n\nFrom here</p>\n\n"
        f"{envelope}From: b\nContent-Type: text/plain; format=flowed; delsp=yes\n\nA ba \nnk\n\n"
        f"{envelope}From: c\nContent-Type: text/plain; charset=nonsense\n\nCafé\n"
    )
    found = [(s.source, s.text) for s in read("box", content.replace("\n", end))]
    assert found == [("box#1", "One From here"), ("box#2", "A bank"), ("box#3", "Café")]


@pytest.mark.parametrize("end", ["\r", "\r\n", "  \n"])
def test_mail_and_front_matter_with_other_line_ends(end):
    message = "From: a\nContent-Transfer-Encoding: quoted-printable\n\nCaf=C3=A9 ba=\nnk"
    assert texts("a.eml", message.replace("\n", end).replace(end * 2, end + end[-1])) == [
        "Café bank"
    ]
    (sentence,) = read("a.md", "---\na: b\nc: d\n---\nBank".replace("\n", end))
    assert (sentence.text, said(sentence)) == ("Bank", {"a": "b", "c": "d"})


def test_front_matter_has_no_comments_and_does_not_rename_its_file():
    (sentence,) = read("a.md", "---\nfile: b.pdf # old\ntitle: 'No #1' # new\n---\nBank")
    assert said(sentence) == {"front.file": "b.pdf", "title": "No #1"}
    assert sentence.metadata["file"].endswith("a.md")


def test_front_matter_may_be_toml():
    fields = 'title = "Rivers"\ndate = 2024-03-05\n[[resources]]\ntitle = "A picture"'
    (sentence,) = read("a.md", f"+++\n{fields}\n+++\nBank")
    assert (sentence.text, said(sentence)) == ("Bank", {"title": "Rivers", "date": "2024-03-05"})
    assert "She sat." in texts("a.md", "+++\n\nShe sat.\n\n+++\n\nBank")


@pytest.mark.parametrize("front", ["---\na: >\n  One.\n---", '+++\na = """\nOne.\n"""\n+++'])
def test_prose_in_front_matter_is_reported(front, caplog):
    (sentence,) = read("a.md", f"{front}\nBank")
    assert (sentence.text, said(sentence)) == ("Bank", {})
    assert caplog.messages[0].endswith("not read: long fields of the front matter (1).")


@pytest.mark.parametrize("boundary", ["", "; boundary=other"])
def test_a_message_whose_parts_cannot_be_found_says_so(boundary, caplog):
    content = f"Content-Type: multipart/mixed{boundary}\n\n--b\n\nThe bank.\n\n--b--"
    assert "The bank." in texts("a.eml", content)
    assert "not read: broken MIME, whose source is taken as text (1)" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "Content-Transfer-Encoding: base64\n\nVGhlIGJh\nbmsuI",
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nThe bank.",
    ],
)
def test_a_message_that_is_cut_short_is_read_so_far_and_reported(content, caplog):
    assert texts("a.eml", content) == ["The bank."]
    assert "messages that are cut short (1)" in caplog.text


@pytest.mark.parametrize(
    ("kind", "rest", "note"),
    [
        ("text/plain", "\n--b--", "broken MIME"),
        ("multipart/mixed", "\n--b--\nA footer", "text after the last part"),
        (
            "multipart/mixed",
            "\n--b\nContent-Type: multipart/mixed; boundary=c\n\n--c\n\n--b\n\n--c\n--b--",
            "broken MIME",
        ),
        ("multipart/mixed", "\n--bank\n--b--\n\n", ""),
    ],
)
def test_a_boundary_out_of_place_is_reported(kind, rest, note, caplog):
    content = f"Content-Type: {kind}; boundary=b\n\n--b\n\nThe bank.\n{rest}"
    assert "The bank." in texts("a.eml", content)
    assert note in caplog.text if note else not caplog.text


def test_a_stub_gives_way_to_the_page_that_it_stands_for():
    message = mail("Needs HTML.")
    message.add_alternative("<p>She sat on the bank." * 3, subtype="html")
    assert texts("a.eml", bytes(message)) == ["She sat on the bank."] * 3


def test_a_message_from_a_careless_program():
    headers = b"Subject: Caf\xe9\nDate: 1 Jan 100 10:00 +0000\n"
    body = "Content-Type: text/plain; charset=iso-8859-1\n\nCafé"
    (sentence,) = read("a.eml", headers + body.encode())
    assert sentence.text == "Café"
    assert said(sentence) == {"subject": "Café", "date": "2000-01-01T10:00:00+00:00"}


def test_a_memo_is_not_mail():
    assert "From: Ann" in texts("a.txt", "From: Ann\nSubject: Banks\n\nShe sat.")[0]


@pytest.mark.parametrize("saved", [srt, vtt])
def test_subtitles_give_the_speech_with_its_time(saved, caplog):
    cues = [
        "{\\an8}<i>We walked</i>",
        "and sat. [wind]\nShe",
        "left.",
        "- Why\n- <v Ann>So &amp; so",
    ]
    assert [(s.text, said(s)) for s in read("film", saved(cues))] == [
        ("We walked and sat.", {"time": "00:00:01.000"}),
        ("She left.", {"time": "00:00:02.000"}),
        ("Why", {"time": "00:00:04.000"}),
        ("So & so", {"time": "00:00:04.000", "speaker": "Ann"}),
    ]
    assert caplog.messages[0].endswith("not read: descriptions of sounds (1).")


def test_a_name_before_a_colon_is_the_speaker():
    cues = ["Rose Baker: we go", "JOHN: no", "JOHN: never.\n- Remember: go."]
    assert [(s.text, s.metadata.get("speaker")) for s in read("a.vtt", vtt(cues))] == [
        ("we go", "Rose Baker"),
        ("no never.", "JOHN"),
        ("Remember: go.", None),
    ]


def test_scrolling_captions_are_read_once():
    cues = [" \nwe<00:00:01.500><c> sat</c>", "we sat\n ", "we sat\ndown<00:00:03.500><c> here</c>"]
    assert texts("a.vtt", vtt(cues) + "NOTE by a machine\n") == ["we sat down here"]
    assert texts("a.vtt", vtt(["no", "no"])) == ["no no"]
    times = ["01,000 --> 00:00:02,990", "02,990 --> 00:00:03,000", "03,000 --> 00:00:05,000"]
    untimed = zip(times, ["we sat", "we sat", "we sat\ndown"], strict=True)
    saved = "".join(f"1\n00:00:{time}\n{text}\n\n" for time, text in untimed)
    assert texts("a.srt", saved) == ["we sat down"]


def test_a_line_break_of_another_format_parts_words_in_a_cue():
    assert texts("a.srt", srt(["river<br>bank and\\Nshore"])) == ["river bank and shore"]


@pytest.mark.parametrize("saved", [srt, vtt])
def test_a_malformed_cue_is_reported(saved, caplog):
    assert texts("a", saved(["One.", "Two."]).replace("--> 00:00:03", "--> soon")) == ["One."]
    assert "malformed cues (1)" in caplog.text


def test_speech_that_a_blank_line_cuts_from_its_cue_is_reported(caplog):
    assert texts("a.vtt", vtt(["One.\n\nLost.", "Two."]) + "NOTE a\n") == ["One.", "Two."]
    assert caplog.messages[0].endswith("not read: passages outside any cue (1).")


def test_subtitles_that_begin_with_one_long_line_are_refused():
    with pytest.raises(InputError, match="does not begin as SubRip"):
        read("a.srt", "word " * 14_000 + "\n00:01.000 --> 00:02.000\nOne.\n")


def test_a_message_whose_charset_is_damaged_is_read():
    headers = f"From: a@example.org\nSubject: {'long ' * 30}\n"
    content_type = "Content-Type: text/plain; charset*=u\0-8''utf-8\n"
    assert texts("a.eml", f"{headers}{content_type}\nThe bank.\n") == ["The bank."]


@pytest.mark.parametrize("tag", ["<script>", "<style>", "<title>", "<textarea>"])
def test_a_tag_that_markdown_mentions_does_not_swallow_its_paragraph(tag):
    sentences = texts("a.md", f"Put a {tag} by the <b>bank</b>.")
    assert " ".join(sentences) == f"Put a {tag} by the bank."
