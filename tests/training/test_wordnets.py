import gzip
import json
import lzma
import zlib
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from polyseme.inventories.linked import LinkedWordnet, label_of_offset
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row
from recipes.commands import app
from recipes.wordnets.choices import fit_choices, yes_or_no
from recipes.wordnets.findings import Findings
from recipes.wordnets.held_out import read_held_out
from recipes.wordnets.priors import Observed, fit_priors

FIRM, BUILDING, BENCH, DOG = "08420278-n", "02787772-n", "02828884-n", "02084071-n"


def source(path, language, *rows):
    file = Path("omw", path)
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = [f"# {file.parent.name}\t{language}", *(f"{s}\tlemma\t{word}" for s, word in rows)]
    file.write_text("\n".join(lines), "utf-8")
    file.with_name("LICENSE").write_text(f"Terms of {file.parent.name}")


def run_recipe(*arguments):
    app(arguments, standalone_mode=False)


def built(name):
    content = Path(f"out/{name}.safetensors.xz").read_bytes()
    return LinkedWordnet(LinkedTables.from_bytes(content))


BUILD = ("build", "wordnets", "omw", "-o", "out", "--affixes", "out")


def test_sources_are_merged_and_missing_senses_guessed_from_other_languages(cli):
    source("own/wn-data-jpn.tab", "jpn", (FIRM, "銀行"), (BENCH, "長椅子 (家具)"), (BENCH, "-椅子"))
    source("wikt/wn-wikt-jpn.tab", "jpn", (FIRM, "銀行"), (FIRM, "バンク"))
    both = [(synset, f"{word}行") for word in "甲乙丙丁" for synset in (FIRM, BUILDING)]
    source("other/wn-data-cmn.tab", "cmn", *both)
    source("fas/wn-data-fas.tab", "fas", (FIRM, "بانک"))
    assert cli(*BUILD).code == 0
    japanese = built("ja")
    (sense,), guesses = japanese.senses("銀行", "NOUN"), japanese.guesses("銀行", "NOUN")
    assert japanese.describe(sense).synonyms == ("バンク",)
    assert [(guess.key, guess.guessed) for guess in guesses] == [(f"銀行#{BUILDING}", True)]
    rows = map(japanese.tables.row, range(len(japanese.tables.senses)))
    assert {r.lemma: r.sources for r in rows if r.sources} == {"銀行": 3, "バンク": 2, "長椅子": 1}
    assert [it["code"] for it in json.loads(Path("out/index.json").read_bytes())] == [
        "en",
        "ja",
        "zh",
    ]
    assert "wikt: ja\n" in (licences := Path("out/LICENSES.txt").read_text())
    assert "Terms of own" in licences and "Terms of fas" not in licences
    Path("omw/own/LICENSE").unlink()
    assert cli(*BUILD).refused("wn-data-jpn.tab", "LICENSE")


def test_endings_and_new_words_are_learned_from_translations(cli, wordnet):
    """The language is made up: a word is its English one backwards, and its plural has -ku."""
    listed, new = ["dog", "cat", "horse", "table", "window", "apple", "river", "bird"], "spoon"
    synset = {word: wordnet.describe(wordnet.senses(word, "NOUN")[0]).synset for word in listed}
    source("own/wn-data-kor.tab", "kor", *((synset[word], word[::-1]) for word in listed))
    lines = [
        f"{english.format(word)}\t{foreign.format(word[::-1])}"
        for word in (*listed, new)
        for english, foreign in [("I see a {}.", "mi {}."), ("We like {}s.", "wa {}ku.")]
    ]
    Path("omw/eng-kor.tsv").write_text("\n".join(lines))
    assert cli(*BUILD, "--work", "work").code == 0
    (kept,) = Path("work").glob("ko-*.json")
    assert Findings.read(kept).senses[new[::-1], "n"]
    endings = json.loads(lzma.decompress(Path("out/ko.json.xz").read_bytes()))["endings"]
    assert list(endings) == ["NOUN"] and list(endings["NOUN"]["ku"]) == [""]
    learned = built("ko")
    assert not learned.has(new[::-1]) and not learned.guesses(f"{new[::-1]}ku", "NOUN")
    assert new in wordnet.words(learned.guesses(new[::-1], "NOUN")[0].label)
    Path("omw/eng-kor.tsv").write_text("\n".join(lines[::2]))
    assert cli(*BUILD, "--work", "work").code == 0
    assert not Path("out/ko.json.xz").exists()


def test_held_out_translations_are_labelled_unless_their_foreign_side_was_counted(cli):
    def held_out(template):
        texts = (template.format(n) for n in count(2))
        return next(text for text in texts if zlib.crc32(text.encode()) % 40 == 0)

    dogs, cats = held_out("I have {} dogs."), held_out("I have {} cats.")
    lines = f"{dogs}\tTengo perros.\n{cats}\tTengo gatos.\nI have cats.\tTengo gatos."
    Path("eng-spa.tsv").write_text(lines)
    run_recipe("held-out", ".", "-o", "held.jsonl")
    (sentence,) = read_held_out(Path("held.jsonl"))["es"]
    assert sentence.text == "Tengo perros."
    assert (sentence.words[0].lemma, sentence.words[0].labels[0]) == ("perro", label_of_offset(DOG))


def test_only_senses_that_are_no_longer_listed_are_retired(cli):
    rows = [Row("perro", "n", label_of_offset(synset)) for synset in (DOG, BENCH)]
    Path("es.safetensors.xz").write_bytes(LinkedTables.of(Heading("old", "es"), rows).to_bytes(0))
    run_recipe("retired", ".", "-o", "out")
    assert [it.key for it in built("es.retired").senses("perro", "NOUN")] == [f"perro#{BENCH}"]


def wikdict(pair, entries, licence="Creative Commons Attribution-ShareAlike 3.0"):
    text = f"A FreeDict+WikDict dictionary\n\nLicensed under the {licence}\n{entries}"
    Path(f"omw/freedict-{pair}.dict.dz").write_bytes(gzip.compress(text.encode()))


def test_a_sense_is_the_synset_that_its_translations_share(cli):
    """Each translation has a stray sense of its own, and one dictionary may not be used."""
    source("wikt/wn-wikt-deu.tab", "deu", (BENCH, "Bank"))
    strays = ["02084071-n", "02121620-n", "07739125-n", "09426788-n", "04468005-n"]
    for code, stray in zip(["spa", "fra", "swe", "pol", "fin"], strays, strict=True):
        rows = (FIRM, f"{code}a"), (stray, f"{code}a"), (BENCH, f"{code}b")
        source(f"{code}/wn-data-{code}.tab", code, *rows)
        bank = f"Bank /bank/ <n, fem>\n1. {code}b 2.\nSitz\n 3.\nAblage\n2. x, {code}a\nFirma\n"
        wikdict(
            f"deu-{code}", f"{bank}Sparkasse /sp/ <n>\n{code}a\nFirma\nund <conjunction>\n{code}a\n"
        )
    wikdict("deu-eng", "Hund <n>\ndog\nTier\n", "GNU General Public License")
    assert cli(*BUILD).code == 0
    german = built("de")
    assert {sense.key for sense in german.senses("Bank", "NOUN")} == {
        f"Bank#{BENCH}",
        f"Bank#{FIRM}",
    }
    assert [sense.key for sense in german.senses("Sparkasse", "NOUN")] == [f"Sparkasse#{FIRM}"]
    assert german.tables.heading.sources == ("wikt", "WikDict")
    assert not german.lemmas_from("hund") and not german.lemmas_from("und")
    assert "WikDict: de, es, fi, fr, pl, sv\n" in Path("out/LICENSES.txt").read_text()


def test_the_priors_learn_the_share_of_uses_that_a_cue_stands_for():
    cues = np.random.default_rng(0).integers(0, 2, (60_000, 2)).astype(np.float32)
    shares = np.where(cues[:, 0], 0.7, 0.05).astype(np.float32)
    model = fit_priors(["listed", "noise"], [Observed(cues, shares, np.ones_like(shares))])
    evidence = {"listed": np.array([1, 0]), "noise": np.array([0, 1]), "word's uses": np.zeros(2)}
    chances = model.chances(SimpleNamespace(evidence=evidence))
    assert chances == pytest.approx([0.7, 0.05], abs=0.05)


def test_a_conditional_logit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    cues = rng.normal(size=(300, 2))
    answers = cues @ [1, -2] + rng.logistic(size=300) > 0
    rows = [dict(zip("ab", row, strict=True)) for row in cues]
    ours = fit_choices([yes_or_no(row, is_yes=yes) for row, yes in zip(rows, answers, strict=True)])
    theirs = LogisticRegression(C=2, fit_intercept=False).fit(cues, answers).coef_[0]
    assert list(ours.values()) == pytest.approx(theirs, abs=0.01)
    choices = [yes_or_no(row, is_yes=yes) for row, yes in zip(rows, answers, strict=True)]
    assert fit_choices(choices, {"a": ours["a"]}) == pytest.approx(ours, abs=0.02)


def test_modern_takes_only_what_wordnet_lacks(cli, monkeypatch):
    Path("few.toml").write_text('[oewn-9-n]\nwords = ["vlog"]\nexamples = ["I film my vlog."]')
    monkeypatch.setattr("recipes.wordnets.modern.SUPPLEMENT", Path("few.toml"))
    entries = "".join(
        f'<LexicalEntry id="{word}"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        f'<Sense id="oewn-{word}__{place}" synset="oewn-9-n"/></LexicalEntry>'
        for word, place in [("vlog", "1.10.01.."), ("blog", "1.10.00..")]
    )
    synset = '<Synset id="oewn-9-n" ili="in"><Definition>a video diary</Definition></Synset>'
    lexicon = f'<Lexicon id="oewn" language="en" version="9">{entries}{synset}</Lexicon>'
    Path("oewn.xml").write_text(f"<LexicalResource>{lexicon}</LexicalResource>")
    assert cli("build", "modern", "oewn.xml", "-o", "out").code == 0
    modern = built("modern")
    (vlog,) = modern.senses("vlog", "NOUN")
    assert (vlog.key, modern.examples(vlog)) == ("vlog%1:10:01::", ("I film my vlog.",))
    assert not modern.has("blog")
