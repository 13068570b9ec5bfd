import gzip
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import polyseme
from polyseme.base.locations import cache_root
from polyseme.base.text import Target
from polyseme.disambiguator.lexicons import Lexicons
from polyseme.disambiguator.settings import Loading
from polyseme.finders import Mention
from polyseme.model import pipeline_of
from polyseme.wordnets import compiling

RIVER, MONEY, BENCH = "09213565-n", "08420278-n", "02828884-n"
ENGLISH = f"# Mine\teng\n{RIVER}\tlemma\tbank\n{MONEY}\tlemma\tbank\n{MONEY}\tlemma\tmoney shop\n"
SPANISH = f"{MONEY}\tspa:lemma\tbanco\n{BENCH}\tspa:lemma\tbanco\n{BENCH}\tspa:lemma\tbanqueta\n"
CLOUD = """<Synset id="it-1-n" ili="in" lexfile="noun.artifact">
<Definition>remote servers rented over the internet</Definition>
<Example>Upload the backups to the cloud.</Example></Synset>"""
EXTENSION = f"""<LexicalResource><LexiconExtension id="it" language="en" version="1">
<Extends id="oewn"/><ExternalLexicalEntry id="oewn-cloud-n"><Sense id="it-cloud" synset="it-1-n"/>
</ExternalLexicalEntry>{CLOUD}</LexiconExtension></LexicalResource>"""
TWO_LANGUAGES = f"""<LexicalResource><Lexicon id="it" language="en" version="1">
<LexicalEntry id="a"><Lemma writtenForm="bank" partOfSpeech="n"/><Form writtenForm="bankses"/>
<Sense id="it-bank" synset="it-2-n"/><Sense id="it-bank-2" synset="it-1-n"/></LexicalEntry>
{CLOUD}<Synset id="it-2-n" ili="i85041"/></Lexicon><Lexicon id="es" language="es" version="1">
<LexicalEntry id="b"><Lemma writtenForm="pie" partOfSpeech="n"/><Sense id="es-pie" synset="es-1"/>
</LexicalEntry><Synset id="es-1" ili="i66306"/></Lexicon></LexicalResource>"""


@pytest.fixture
def tag(cli):
    def run(content, text, *options, name="mine"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("tag", "--text", text, "--inventory", name, "--format", "jsonl", *options)

    return run


def answers(result):
    return {target["text"]: target["sense"] for target in result.targets if target["sense"]}


def test_a_tab_file_is_the_whole_inventory(tag):
    result = tag(gzip.compress(ENGLISH.encode()), "The river banks are near two money shops.")
    assert answers(result) == {"banks": "bank%1:17:01::", "money shops": f"money_shop#{MONEY}"}
    bank = next(target for target in result.targets if target["sense"])
    assert [bank[name] for name in ("synset", "ili", "oewn", "supersense", "guessed")] == [
        RIVER, "i85041", "oewn-09236472-n", "noun.object", False,
    ]  # fmt: skip
    assert [(it["synset"], it["synonyms"]) for it in bank["alternatives"]] == [
        (MONEY, ["money_shop"])
    ]


def test_an_extension_adds_to_wordnet_and_leaves_it_its_uses(tag):
    new = answers(tag(EXTENSION, "We store our files in the cloud."))
    assert (new["cloud"], new["files"][:5]) == ("it-cloud", "file%")
    assert answers(tag(EXTENSION, "A grey cloud hid the moon."))["cloud"].startswith("cloud%1:17")


def test_synsets_are_joined_by_ili_and_languages_kept_apart(tag):
    result = tag(TWO_LANGUAGES, "We ate a pie on the river bankses.")
    assert [(t["sense"], t["synset"]) for t in result.targets if t["sense"]] == [("it-bank", RIVER)]
    assert tag(TWO_LANGUAGES, "Bonjour.", "--language", "fr").refused("mine", "en, es", "'fr'")


def test_an_english_model_takes_a_foreign_wordnet_and_says_what_is_better(tag):
    result = tag(SPANISH, "Los bancos.")
    (target,) = (target for target in result.targets if target["sense"])
    assert {it["synset"] for it in (target, *target["alternatives"])} == {MONEY, BENCH}
    assert "multi" in result.err


def test_a_supplement_adds_to_modern(tag):
    mine = """[pod-n]\nwords = ["pod"]\nclass = "noun.group"\ndefinition = "a small team at work"
examples = ["Our pod meets with its manager on Mondays.", "She joined the marketing pod."]
[modern-app-n]\nwords = ["appli"]"""
    found = answers(tag(mine, "Each pod hired an engineer for the appli.", name="mine.toml"))
    assert (found["pod"], found["appli"]) == ("pod#pod-n", "appli#modern-app-n")
    found = answers(tag(mine, "A pod holds six peas, says the app.", name="mine.toml"))
    assert (found["pod"][:4], found["app"]) == ("pod%", "app#modern-app-n")


def test_it_is_compiled_once_and_again_if_changed_or_damaged(tag, monkeypatch):
    calls, placed = [], compiling.placed
    monkeypatch.setattr(compiling, "placed", lambda *given: calls.append(1) or placed(*given))
    content, text = EXTENSION.replace("remote", "distant"), "It runs in the cloud."
    first = tag(content, text).out
    assert (tag(content, text).out, len(calls)) == (first, 1)
    for file in cache_root().glob("inventories/*/*.xz"):
        file.write_bytes(file.read_bytes()[:40])
    assert (tag(content, text).out, len(calls)) == (first, 2)
    assert "far servers" in tag(content.replace("distant", "far"), text).out


@pytest.mark.parametrize(
    ("content", "phrases"),
    [
        ("", ["lists no words"]),
        (ENGLISH + "bank\n", ["line 5", "no row"]),
        (ENGLISH.replace(RIVER, "09236472-n"), ["line 2", "09236472-n", "WordNet 3.0"]),
        (gzip.compress(ENGLISH.encode())[:30], ["cut short"]),
        (EXTENSION.replace('synset="it-1-n"', 'synset="it-9-n"'), ["line 2", "it-9-n"]),
        (EXTENSION[:-9], ["malformed XML"]),
    ],
    ids=range(6),
)
def test_a_broken_inventory_gets_one_message(tag, content, phrases):
    assert tag(content, "A bank.").refused("mine", *phrases)


def test_a_file_that_names_no_language_is_in_the_models(tag):
    assert answers(tag(f"{MONEY}\tlemma\tbank", "A bank.")) == {"bank": "bank%1:14:00::"}


def test_a_language_with_no_wordnet_gets_one_message(en_small, caplog):
    def lexicons(**options):
        parts, pipeline = (
            replace(pipeline_of(en_small).parts, is_multilingual=True),
            pipeline_of(en_small),
        )
        scorer = pipeline.lexicons.of().scorer
        return Lexicons(parts, "any", pipeline.encoder, scorer, Loading(**options))

    for asking in (lambda: lexicons(language="cy"), lambda: lexicons().of("cy")):
        with pytest.raises(polyseme.InputError, match=r"no wordnet for 'cy'.*--inventory"):
            asking()
    under_way = lexicons(guess=False)
    german = under_way.of("de")
    assert german.inventory.has("Bank")
    unlisted = Mention(Target((0,), "Parkbankschraube", "NOUN"), ())
    vectors = np.ones((1, pipeline_of(en_small).encoder.dim), np.float32)
    assert not german.with_guesses([unlisted], vectors)[0].candidates
    assert lexicons().of("de").with_guesses([unlisted], vectors)[0].candidates
    assert not any(under_way.of("cy").inventory.has("banc") for _ in range(2))
    assert caplog.text.count("no wordnet") == 1


def test_what_cannot_take_an_inventory_says_so(cli, tiny):
    command = ("tag", "--text", "A bank.", "--inventory")
    assert cli(*command, "modren").refused("modren", "modern")
    assert cli(*command, "gone.tab").refused("gone.tab", "no such file")
    assert cli(*command, "modern", "--model", tiny.sheet_model).refused("built-in model")
    assert cli(*command[:3], "--language", "de").refused("'de'", "multi")


@pytest.fixture(scope="module")
def modern():
    return polyseme.load(inventory="modern")


def test_modern_finds_new_senses_and_leaves_the_old_ones_alone(modern):
    lines = (Path(__file__).parents[1] / "fixtures/modern.tsv").read_text("utf-8").splitlines()
    synsets, marked = zip(*(line.split("\t") for line in lines[1:]), strict=True)
    documents = modern.stream(text.replace("[", "").replace("]", "") for text in marked)
    new, old = [], []
    for synset, text, document in zip(synsets, marked, documents, strict=True):
        at = text.index("[")
        found = "".join(t.synset or "" for t in document.targets if t.start <= at < t.end)
        (old if synset == "old" else new).append(
            found[:1].isdigit() if synset == "old" else found == synset
        )
    assert sum(new) / len(new) > 0.8
    assert sum(old) / len(old) > 0.95


def test_modern_keeps_wordnets_keys_and_its_own_ids(modern, en_small):
    assert modern.senses("bank") == en_small.senses("bank")
    *old, new = modern.senses("cloud", "NOUN")
    assert [sense.sense for sense in old] == [s.sense for s in en_small.senses("cloud", "NOUN")]
    assert (new.sense, new.synset, new.ili) == ("cloud#modern-cloud-n", "modern-cloud-n", None)
    (podcast,) = modern.senses("podcast", "NOUN")
    assert (podcast.sense, podcast.oewn) == ("podcast%1:10:01::", "oewn-81787330-n")
    assert [s.own_name for s in modern.senses("thread", "NOUN")[-2:]] == [
        "thread.n.new",
        "thread.n.new2",
    ]
    assert not en_small.senses("selfie")
    text = "Her selfie went viral."
    assert pickle.loads(pickle.dumps(modern))(text) == modern(text)


def test_languages_lists_coverage_and_what_was_measured(cli):
    rows = {row["code"]: row for row in json.loads(cli("languages", "--json").out)}
    assert set(rows) >= {"en", "es", "fr", "it", "pt", "de", "nl", "pl", "ru", "ja", "zh"}
    assert [code for code, row in rows.items() if row["measured"]] == ["en", "fr", "de", "es"]
    german = next(line for line in cli("languages").out.splitlines() if "German" in line)
    assert f"{rows['de']['synsets']:,}" in german and f"{100 * rows['de']['entries']:.1f}" in german
    assert rows["eu"]["note"] == "not measured"
