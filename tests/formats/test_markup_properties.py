"""A known text is cut up, wrapped and annotated in each format, and must give the same words.

Whatever is added that is not text says JUNK, and whatever is a note says NOTE.
"""

import random
import re
from itertools import chain, pairwise
from unittest import mock

import pytest
from saved_files import docx, mail, run, srt, tei, texts, vtt

from polyseme.formats import decoding
from polyseme.formats.documents import flow, markdown, subtitles

WORDS = ["she", "walked", "along", "the", "river", "bank", "café", "берег", "steep"]
N_DOCUMENTS = 60


class Markup:
    """Templates for a piece of a word, for what may follow a word, and for what parts two."""

    def __init__(self, pieces, marks, spaces, paragraphs, text=str):
        self.pieces, self.marks, self.spaces, self.paragraphs = pieces, marks, spaces, paragraphs
        self.text = text

    def word(self, rng, word):
        cuts = [0, *sorted(rng.sample(range(1, len(word)), rng.randrange(3))), len(word)]
        pieces = [self.text(word[low:high]) for low, high in pairwise(cuts)]
        for _ in range(2):
            pieces = [
                rng.choice(self.pieces).format(p) if rng.random() < 0.5 else p for p in pieces
            ]
        return "".join(pieces) + rng.choice([*self.marks, "", ""])

    def paragraph(self, rng, words):
        first, *others = (self.word(rng, word) for word in words)
        return rng.choice(self.paragraphs).format(
            first + "".join(rng.choice(self.spaces) + word for word in others)
        )


HTML = Markup(
    ["<b>{}</b>", "<span class=a>{}</span>", "<ins>{}</ins><del>JUNK</del>", "{}<wbr>",
     "{}<!-- JUNK -->", "{}<script>JUNK</script>", "<i hidden>JUNK</i>{}", "<x-y>{}</x-y>",
     "<span style='display:none'><b>JUNK</b></span>{}", "<ruby>{}<rt>JUNK</rt></ruby>"],
    ["<sup>1</sup>", "<sup><a href='#n'>12</a></sup>", "<a href=#n><sup>[3]</sup></a>",
     "<sup>a</sup>", "<sup>b,c</sup>"],
    [" ", "\n  ", "&nbsp;", "<br>", "<img src=a alt=JUNK>", "<b> </b>", "<input value=JUNK>"],
    ["<p>{}", "<div>{}</div>", "<ul><li>{}</ul>", "<table><td>{}</table>", "<h2>{}</h2>"],
)  # fmt: skip
TEI = Markup(
    ["<hi>{}</hi>", "<supplied>{}</supplied>", "<choice><sic>JUNK</sic> <corr>{}</corr></choice>",
     "<choice><unclear>{}</unclear><unclear>JUNK</unclear></choice>", "<am>JUNK</am><ex>{}</ex>",
     "<app><rdg>{}</rdg>\n<rdg>JUNK</rdg><witDetail>JUNK</witDetail></app>",
     "<app><rdg>JUNK</rdg><lem>{}</lem><wit>JUNK</wit></app>", "{}<metamark>JUNK</metamark>",
     "<subst>\n<del>JUNK</del>\n<add>{}</add></subst>", "{}<index><term>JUNK</term></index>",
     "{}<note><p>NOTE</p></note>", "{}<!-- JUNK --><anchor/>"],
    ['<ref target="#n">1</ref>', '<hi rend="superscript">*</hi>',
     ' go-\n<pb break="no"/><fw>JUNK</fw><lb/>\nvernment'],
    [" ", "\n  ", "<lb/>", "<pb/><fw>JUNK</fw>", "<space/>", "<gap><desc>JUNK</desc></gap>"],
    ["<p>{}</p>", "<lg><l>{}</l></lg>", "<sp><ab>{}</ab></sp>", "<list><item>{}</item></list>"],
)  # fmt: skip
BOX = f"<w:drawing><w:txbxContent><w:p>{run('NOTE')}</w:p></w:txbxContent></w:drawing>"
DOCX = Markup(
    ["<w:ins>{}</w:ins>", "<w:hyperlink>{}</w:hyperlink>", "{}" + run("JUNK", "<w:vanish/>"),
     "<w:del><w:r><w:delText>JUNK</w:delText></w:r></w:del>{}", "{}<w:r><w:softHyphen/></w:r>",
     "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
     "<w:moveFrom>" + run("JUNK") + "</w:moveFrom>{}",
     "<w:r><w:instrText>JUNK</w:instrText></w:r>{}",
     "{}<w:r><w:AlternateContent><w:Choice>" + BOX + "</w:Choice><w:Fallback>" + run("JUNK")
     + "</w:Fallback></w:AlternateContent></w:r>"],
    [run("1", '<w:vertAlign w:val="superscript"/>'),
     '<w:r><w:footnoteReference w:customMarkFollows="1"/><w:t>JUNK</w:t></w:r>'],
    [run(" "), "<w:r><w:tab/></w:r>", "<w:r><w:br/></w:r>"],
    ["<w:p>{}</w:p>", "<w:tbl><w:tr><w:tc><w:p>{}</w:p></w:tc></w:tr></w:tbl>",
     "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("go") + "</w:p><w:p>" + run("vernment ")
     + "{}</w:p>"],
    run,
)  # fmt: skip
MARKDOWN = Markup(
    ["<b>{}</b>", "<i>{}</i><!-- JUNK -->"],
    ["[^1]", " **government**", " [government](http://a.org/JUNK 'JUNK')", " [government][JUNK]",
     " `government`", " ![JUNK](JUNK.png)"],
    [" ", "&#32;", "<br>"],
    ["{}\n\n", "## {}\n", "- {}\n\n", "> 1. {}\n\n", "{}\n```\nJUNK\n\nJUNK\n```\n",
     "\n|{}|\n|-|\n\n"],
)  # fmt: skip
CUES = Markup(
    ["<i>{}</i>", "<font color='red'>{}</font>", "<c.loud>{}</c>", "{{\\an8}}{}"],
    [" [JUNK]"],
    [" ", "\n"],
    ["{}", "- {}", "<v JUNK>{}"],
)
FORMATS = {
    "a.html": (HTML, "".join),
    "a.xml": (TEI, lambda ps: tei("".join(ps))),
    "a.docx": (DOCX, lambda ps: docx("".join(ps))),
    "a.md": (MARKDOWN, lambda ps: "".join(ps) + "\n[JUNK]: http://a.org/JUNK"),
    "a.srt": (CUES, srt),
    "a.vtt": (CUES, vtt),
    "a.eml": (HTML, lambda ps: bytes(mail("".join(ps), subtype="html"))),
    "b.eml": (HTML, lambda ps: bytes(mail("".join(ps), "base64", "gb18030", "html"))),
}
# Some templates need a word of their own to cut, and it is always this one.
ADDED = "government"


@pytest.mark.parametrize("name", FORMATS)
def test_no_word_is_fused_lost_or_doubled(name):
    markup, saved = FORMATS[name]
    for seed in range(N_DOCUMENTS):
        rng = random.Random(seed)
        known = [rng.choices(WORDS, k=rng.randint(1, 6)) for _ in range(rng.randint(1, 5))]
        paragraphs = [markup.paragraph(rng, words) for words in known]
        # Nothing may depend on where the readers' buffers end.
        with (
            mock.patch.object(decoding, "_BLOCK_BYTES", rng.choice([64, 1 << 16])),
            mock.patch.object(flow, "_PIECE", rng.randrange(20)),
            mock.patch.object(markdown, "_BATCH", rng.randrange(1, 200)),
            mock.patch.object(subtitles, "_BATCH", rng.randrange(60, 200)),
        ):
            found = re.findall(r"\w+", " ".join(texts(name, saved(paragraphs))))
        source = "".join(paragraphs)
        assert [w for w in found if w not in ("NOTE", ADDED)] == [*chain(*known)], (seed, source)
        assert found.count("NOTE") == source.count("NOTE"), (seed, source)
        assert found.count(ADDED) == source.count("vernment"), (seed, source)
