import bz2
import gzip
import io
import lzma
import sys
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.base.files import open_bytes
from polyseme.formats import decoding
from polyseme.formats.decoding import decode_blocks, head_text, whole_lines

WESTERN = "We met in a small café.\r\nIt’s “fine”.\r\n"
RUSSIAN = "Он потерял ключ от квартиры.\r\nМы напились воды из ключа.\r\n"


def decoded(tmp_path, raw, encoding=None):
    (tmp_path / "f").write_bytes(raw)
    with open_bytes(tmp_path / "f") as stream:
        return "".join(decode_blocks(stream, encoding))


@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress, bz2.compress])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        *((RUSSIAN, e) for e in ("utf-8", "utf-16", "utf-16-be", "cp1251", "koi8-r")),
        ("Seděla na břehu řeky a četla knížku.", "cp1250"),
        ("id,text\n1,Мир\n", "cp1251"),
        ("彼女は川の土手に座っていた。", "shift_jis"),
        ("我去银行取钱。他在河边。", "gbk"),
        *((text, "cp1252") for text in ("We ate à la carte.", "She was naïve.", "It costs £5.")),
    ],
)
def test_text_is_the_same_however_it_was_saved(tmp_path, text, encoding, compress):
    assert decoded(tmp_path, compress(text.encode(encoding))) == text


def test_a_legacy_encoding_is_noticed_late_in_a_file_and_reported(tmp_path, caplog):
    text = "Plain words.\n" * 9000 + WESTERN
    assert decoded(tmp_path, text.encode("cp1252")) == text
    assert "read as Windows-1252" in caplog.text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.integers(-4, 4))
def test_utf8_is_never_taken_for_anything_else(text, overhang):
    for start in (
        "",
        "OTTO GIF89a ",
        "# coding: cp1251\n",
        "a" * (decoding._BLOCK_BYTES + overhang),
    ):
        stream = io.BufferedReader(io.BytesIO((start + text).encode()))
        assert "".join(decode_blocks(stream)) == start + text


def test_any_other_encoding_can_be_named(tmp_path):
    text = "我去银行取钱。他在河边。"
    assert decoded(tmp_path, text.encode("gbk"), "gbk") == text
    assert decoded(tmp_path, WESTERN.encode("cp1252"), "cp1251") == WESTERN.replace("é", "й")
    assert decoded(tmp_path, WESTERN.encode("utf-16"), "cp1251") == WESTERN
    with pytest.raises(InputError, match="Unknown encoding 'hex'"):
        decoded(tmp_path, b"00", "hex")


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (RUSSIAN.encode() + b"\xff", "line 3: not UTF-8"),
        (RUSSIAN.encode()[:-4], "line 2: UTF-8 that is cut short"),
        (b"one\ntwo\0three", "line 2: a NUL byte"),
        (gzip.compress(b"bank " * 999, mtime=0)[:-9], "cut short"),
        (lzma.compress(b"bank " * 999)[:-20], "cut short"),
    ],
)
def test_damage_is_reported_and_not_guessed_at(tmp_path, raw, message):
    with pytest.raises(InputError, match=message):
        decoded(tmp_path, raw)


@given(st.text("a\r\né\x85", max_size=30), st.integers(1, 5))
def test_lines_do_not_depend_on_where_blocks_end(text, size):
    with mock.patch.object(decoding, "_BLOCK_BYTES", size):
        lines = list(whole_lines(io.BufferedReader(io.BytesIO(text.encode()))))
    assert lines == list(io.StringIO(text, newline=""))


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(gzip.compress(b"ok\n" + b"a" * (decoding.LONGEST_LINE + 1), 1))
    with open_bytes(tmp_path / "f") as stream, pytest.raises(InputError, match="line 2: longer"):
        list(whole_lines(stream))


@pytest.mark.parametrize("raw", ["café".encode(), "naïve €".encode()[:-1]])
def test_plain_utf8_needs_no_detector(raw, monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert head_text(io.BufferedReader(io.BytesIO(raw)))[:3] == raw.decode(errors="replace")[:3]
