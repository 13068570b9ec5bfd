import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import polyseme
from polyseme.inventories.shipped import wordnet_of
from polyseme.model import pipeline_of
from polyseme.word_search.queries import Spellings

TEXT = (
    "The central bank raised its rates. Mr Banks joined the Republican Party. "
    "Red blood cells carry oxygen, and a cell phone does not. You can bank on it. "
    "Nothing is here. Nor is anything here. Nor here.\n\n"
    "He swore at the anti-party BANK's door. On the other hand, she gave it up."
)


def found(wsd, words):
    return [(t.query, t.text) for t in wsd(TEXT, words=words).targets]


def test_every_occurrence_has_a_row_that_says_which_word_was_asked_for(cli):
    targets = cli("tag", "-t", TEXT, "--words", "bank,cell,party,can", "-f", "jsonl").targets
    covering = [
        [t["query"] for t in targets if any(a <= m.start() and m.end() <= b for a, b in t["spans"])]
        for m in re.finditer(r"(?i)\b(banks?|cells?|party|can)\b", TEXT)
    ]
    asked = "bank bank party cell cell can bank party bank"
    assert covering == [[word] for word in asked.split()]
    assert targets[0]["lemma"] == "central_bank"


def test_the_senses_are_those_of_tagging_everything(en_small):
    everything = {t.spans: t.sense for t in en_small(TEXT).targets}
    chosen = {t.spans: t.sense for t in en_small(TEXT, words=["bank", "cell"]).targets}
    assert len(chosen) == 6
    assert chosen.items() <= everything.items()


def test_a_word_may_be_inflected_or_have_a_part_of_speech(en_small):
    assert [text for _, text in found(en_small, "banks")] == [t for _, t in found(en_small, "bank")]
    assert found(en_small, "swears") == [("swears", "swore")]
    assert [text[:4] for _, text in found(en_small, "bank.v")] == ["bank"]
    assert len(found(en_small, "bank/NOUN")) == 3
    assert found(en_small, "give up") == [("give up", "gave")]
    assert found(en_small, "hand.n")
    assert not found(en_small, "hand.v")


def test_other_spellings_are_not_sifted_out(en_small):
    targets = en_small("The war radicalised them. I wanna go.", words="radicalize,want").targets
    assert [target.query for target in targets] == ["radicalize", "want"]


def test_a_word_typed_with_its_accent_has_its_senses(cli):
    assert "cafe.n.01" in cli("senses", "café").out
    result = cli("tag", "-t", "The café shut.", "--words", "café", "-f", "jsonl")
    assert [target["name"] for target in result.targets] == ["cafe.n.01"]
    assert "no senses" not in result.err


def test_an_irregular_form_is_not_inflected_again(en_small):
    text = "She found that they had founded it on those grounds."
    assert [t.text for t in en_small(text, words="find,grind").targets] == ["found"]


@given(st.text("abeginorsw -_'.\nÉ", max_size=20), st.sampled_from(["Swore", "be-ing", "wás", "a"]))
def test_the_sieve_never_drops_what_the_matcher_finds(wordnet, noise, word):
    spellings = Spellings(["swear", "be", "see", "sea bass"], wordnet, "en")
    text = f"{noise} {word}"
    assert spellings.may_be_in(text) or not spellings.matcher.find(text)
    assert not spellings.may_be_in("Nothing of that kind.")


def test_kwic_is_aligned_and_harmless(cli):
    text = f"{TEXT} 漢字 \x1b[2J\tand the bank."
    lines = cli("tag", "-t", text, "--words", "bank", "-f", "kwic", "--window", 20).out.splitlines()
    assert len(lines) == 5
    starts = [re.search(r"(?i)  (central )?bank", line).start() for line in lines]
    assert {cell_len(line[:at]) for line, at in zip(lines, starts, strict=True)} == {20}
    assert not re.search("[\x1b\t]", "".join(lines))


def test_lines_are_filtered_sampled_and_sorted(cli, corpus):
    def lines(*options):
        return cli("tag", corpus, "--words", "bank", "-f", "kwic", *options).out.splitlines()

    rivers = lines("--sense", "bank.n.01")
    assert len(rivers) == 24
    assert rivers == lines("--sense", "09213565-n")
    sample = lines("--sample", 7)
    assert len(sample) == 7
    assert sample == lines("--sample", 7) != lines("--sample", 7, "--seed", 1)
    before = [line.split("  bank")[0].split()[-1] for line in lines("--sort", "left")]
    assert before == sorted(before)
    assert cli("tag", corpus, "--sort", "size").refused("--sort", "size")


def test_what_never_occurs_is_said(cli):
    result = cli("tag", "-t", TEXT, "--words", "bank,walrus", "--sense", "bank.n.99", "-f", "kwic")
    assert (result.code, result.out) == (0, "")
    assert "'walrus' does not occur" in result.err
    assert "bank.n.99" in result.err


@pytest.mark.needs("pandas")
def test_stored_tags_give_the_same_concordance_with_no_encoding(
    cli, en_small, monkeypatch, tmp_path
):
    (tmp_path / "a.txt").write_text(TEXT)
    cli("tag", "a.txt", "-o", "all.jsonl")
    columns = ["query", "left", "word", "sense", "source", "start"]
    direct = polyseme.concordance("a.txt", "bank,cell", model=en_small).to_frame()[columns]
    monkeypatch.setattr(type(pipeline_of(en_small).encoder), "encode", None)
    stored = polyseme.concordance("all.jsonl", "bank,cell", model=en_small).to_frame()[columns]
    assert len(stored) == 6
    assert stored.equals(direct)
    assert len(cli("tag", "all.jsonl", "--words", "bank", "-f", "kwic").out.splitlines()) == 4


def test_senses_are_listed_under_the_names_that_tag_shows(cli, tmp_path):
    assert cli("senses", "want").out.startswith("want.n.01  privation.n.01  want%1:")
    (path := tmp_path / "own.csv").write_text("word,sense,pos,definition\nport,42,noun,A harbour.")
    listed = cli("senses", "port", "--inventory", path, "--language", "en")
    assert listed.out.startswith("port.noun.42  42  NOUN")


def test_senses_lists_definitions_and_examples(cli):
    assert "sloping land" in (shown := cli("senses", "banks").out)
    assert "they pulled the canoe up on the bank" in shown
    assert [sense["pos"] for sense in cli("senses", "bank.v", "--json").json] == ["VERB"] * 8
    assert cli("senses", "flurble").refused("flurble")


@pytest.mark.parametrize(
    ("language", "word", "text", "other"),
    [
        ("de", "anrufen", "Mein Bruder rief gestern an.", "Mein Bruder kam gestern an."),
        ("es", "dar", "Dámelo ahora.", "Cómelo ahora."),
        ("es", "ir", "Ayer fui a casa.", "Ayer volví a casa."),
        ("tr", "gelmek", "Evden geldim.", "Kitabı okudum."),
        ("ko", "가다", "학교에 갑니다.", "밥을 먹었다."),
        ("zh", "银行", "我在銀行工作。", "我在學校工作。"),
    ],
)
def test_a_search_reads_every_sentence_in_which_tagging_finds_the_word(language, word, text, other):
    spellings = Spellings([word], wordnet_of(language), language)
    assert spellings.may_be_in(text)
    assert not spellings.may_be_in(other)


def test_a_search_finds_a_japanese_verb_in_a_file(encoder_of_multi, tmp_path):
    (path := tmp_path / "a.txt").write_text("彼はパンを食べた。", "utf-8")
    found = polyseme.load("multi", language="ja").stream_files([path], words="食べる")
    assert [target.lemma for sentence in found for target in sentence.targets] == ["食べる"]
