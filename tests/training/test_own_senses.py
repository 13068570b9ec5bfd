import csv
import shutil
from pathlib import Path

import pytest

import polyseme

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="toy" label="Toy" language="en" email="" license="MIT" version="1">
<LexicalEntry id="toy-bank"><Lemma writtenForm="bank" partOfSpeech="n"/><Form writtenForm="benk"/>
<Sense id="toy-bank-1" synset="toy-1"/><Sense id="toy-bank-2" synset="toy-2"/></LexicalEntry>
<Synset id="toy-1" ili="" partOfSpeech="n"><Definition>river mud</Definition>
<Example>we see the fish reeds bank</Example></Synset>
<Synset id="toy-2" ili="" partOfSpeech="n"><Definition>money loan</Definition>
<Example>we see the clerk vault bank</Example></Synset>
</Lexicon></LexicalResource>
"""


def senses(model, text):
    return [(target.text, target.sense) for target in polyseme.load(model)(text).targets]


def test_a_sheet_with_no_options(cli, examples):
    review = cli("train", examples / "senses.csv", "-o", "mine", "--json").json
    assert (review["language"], review["n"], review["unused"]) == ("en", 24, [])
    assert review["accuracy"] > 0.9
    assert senses("mine", (examples / "notes.txt").read_text()) == [
        ("driver", "software"), ("port", "socket"), ("drivers", "person"), ("port", "harbour"),
        ("driver", "person"),
    ]  # fmt: skip


def test_a_russian_sheet_with_no_options(cli, examples, multilingual_encoder):
    assert cli("train", examples / "russian.csv", "-o", "mine", "--json").json["language"] == "ru"
    text = "Я забыл ключи́ от гаража. Положи в салат побольше лука. Рыцарь целился из лука в оленя."
    assert senses("mine", text) == [("ключи́", "от замка"), ("лука", "овощ"), ("лука", "оружие")]


def test_a_language_without_spaces_is_matched_as_strings(cli, multilingual_encoder):
    fruit = ["我每天吃一个苹果。", "这个苹果又红又甜。", "树上的苹果熟了。"]
    firm = ["苹果发布了新手机。", "苹果的股价上涨了。", "他在苹果当工程师。"]
    rows = [f"苹果,水果,{text}" for text in fruit] + [f"苹果,公司,{text}" for text in firm]
    Path("zh.csv").write_text("\n".join(["word,sense,sentence", *rows]), "utf-8")
    assert "matched as strings" in cli("train", "zh.csv", "-o", "mine").err
    assert senses("mine", "妈妈洗了苹果给我吃。苹果宣布推出新电脑。") == [
        ("苹果", "水果"),
        ("苹果", "公司"),
    ]


def test_a_glossary_alone_is_enough(cli, examples):
    assert "need more examples" in cli("train", examples / "glossary.csv", "-o", "mine").out
    text = (
        "Two seals swam after the fish. Oil leaked through the worn seal. A crane lifted the roof."
    )
    assert [sense for _, sense in senses("mine", text)] == ["animal", "closure", "machine"]
    assert polyseme.load("mine")(text).targets[0].definition.startswith("a sea mammal")


def test_new_senses_compete_with_wordnets_and_leave_other_words_alone(cli, examples, en_small):
    assert cli("train", examples / "new-senses.csv", "--base", "en-small", "-o", "mine").code == 0
    found = dict(senses("mine", "Upload the backups to the cloud. Dark clouds hid the sun."))
    assert (found["cloud"], found["clouds"][:6]) == ("computing", "cloud%")
    found = dict(
        senses("mine", "His tweets went viral online. We heard the soft tweet of a sparrow.")
    )
    assert (found["tweets"], found["tweet"][:6]) == ("post", "tweet%")
    text = "She sat on the bank of the river and gave up."
    ours, theirs = (model(text).targets for model in (polyseme.load("mine"), en_small))
    assert [t.sense for t in ours] == [t.sense for t in theirs]
    assert [t.confidence for t in ours] == pytest.approx([t.confidence for t in theirs], abs=1e-4)


def test_the_report_tests_that_old_senses_keep_their_uses(cli, examples):
    sheet = (examples / "new-senses.csv").read_text()
    Path("new.csv").write_text(sheet + "tweet,post,She tweets about politics every day.,\n")
    review = cli("train", "new.csv", "--base", "en-small", "-o", "mine", "--json").json
    assert [(it["word"], it["n"] > 3, it["took"]) for it in review["old_uses"]] == [
        ("cloud", True, []),
        ("tweet", True, []),
    ]
    for text in ("The canary tweets all morning.", "The chicks tweet for food."):
        (found,) = polyseme.load("mine")(text, words=["tweet"]).targets
        assert found.sense.startswith("tweet%")
    # A sense that is an old one over again must take its uses, and the report must say so.
    twin = [{"word": "river", "sense": "x", "sentence": f"the {kind} river"} for kind in "ab"]
    twin += [twin[0] | {"sentence": "the river was navigable for 50 miles"}] * 4
    assert polyseme.train(twin, base="en-small").review.old_uses[0].took


def test_an_extended_model_is_small_and_can_be_extended_again(examples, tmp_path):
    polyseme.train(examples / "new-senses.csv", base="en-small").save(tmp_path / "first")
    texts = ["Clear your browser's cookies.", "The site stores a cookie on your computer."]
    texts += ["Cookies track you across the web.", "Accept all cookies to view this page."]
    rows = [{"word": "cookie", "sense": "token", "sentence": text} for text in texts]
    rows.append({"word": "cloud", "sense": "computing", "sentence": "Cloud servers are cheap."})
    polyseme.train(rows, base=tmp_path / "first").save(tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    assert sum(file.stat().st_size for file in (tmp_path / "second").iterdir()) < 10_000
    text = "Upload the backups to the cloud. The website blocks cookies. She baked a cookie."
    found = dict(senses(tmp_path / "second", text))
    assert (found["cloud"], found["cookies"], found["cookie"]) == (
        "computing",
        "token",
        "cookie%1:13:00::",
    )
    assert [s.sense for s in polyseme.load(tmp_path / "second").senses("cloud")].count(
        "computing"
    ) == 1


def test_a_sense_that_is_labelled_by_its_key_starts_from_its_prototype():
    def trained(shore, firm):
        rows = [{"word": "bank", "sense": own, "sentence": "A bank."} for own in (shore, firm)]
        return polyseme.train(rows, language="en")

    text = "We fished from the river bank. The bank lent her money."
    keys = ["bank.n.01", "bank.n.02"]
    assert [target.sense for target in trained(*keys)(text).targets] == keys
    assert len({target.sense for target in trained("a", "b")(text).targets}) == 1


def test_a_partly_labelled_concordance_gets_one_warning(train, tiny):
    Path("s.csv").write_text(tiny.sheet.read_text() + "bank,,the bank\n" * 177)
    result = train("s.csv", "-o", "m", "--json")
    assert len(result.json["unused"]) == 177
    assert [line for line in result.err.splitlines() if "warning" in line] == [
        "warning: s.csv, row 26 is not used: it has no sense, and nor have 176 more rows."
    ]


def test_senses_can_be_added_to_a_model_of_sparse_codes(cli, tiny):
    Path("new.csv").write_text(
        "word,sense,sentence\nbank,memory,12 34 bank\nbank,memory,56 78 bank\n"
    )
    assert cli("train", "new.csv", "--base", tiny.model, "-o", "mine").code == 0
    mine, base = polyseme.load("mine"), polyseme.load(tiny.model)
    assert mine.disambiguate("12 78 bank", 6, 10, "bank", "NOUN").sense == "memory"
    text = "we see the money loan clerk bank"
    assert mine.disambiguate(text, 28, 32).sense == base.disambiguate(text, 28, 32).sense


@pytest.fixture
def train(cli, tiny):
    return lambda *arguments: cli(
        "train", "--encoder", tiny.encoder, "--language", "en", *arguments
    )


def test_the_review_finds_a_mislabelled_row_and_a_thin_sense(train, tiny):
    extra = "bank,firm,we see the river mud fish bank .\nbank,tilt,planes bank\nbank,,a bank\n"
    Path("s.csv").write_text(tiny.sheet.read_text() + extra)
    review = train("s.csv", "-o", "m", "--json").json
    assert [(row["place"], row["looks_like"]) for row in review["look_mislabelled"]] == [
        ("s.csv, row 26", "shore")
    ]
    assert [sense["sense"] for sense in review["need_examples"]] == ["tilt"]
    assert review["unused"] == [{"place": "s.csv, row 28", "cause": "it has no sense"}]
    assert review["words"][0]["accuracy"] == review["accuracy"]
    assert 0.8 < review["accuracy"] <= 24 / 26
    assert "row 26: 'firm', but looks like 'shore'" in train("s.csv", "-o", "n").out


def test_a_marked_form_is_learned_and_a_glossary_adds_definitions(train, tiny):
    Path("s.csv").write_text(tiny.sheet.read_text() + "bank,firm,the money [benk]\n")
    Path("g.csv").write_text("Headword;Label;Gloss;POS\nBank;Firm;money vault;noun\n")
    assert train("s.csv", "--inventory", "g.csv", "-o", "m").code == 0
    (target,) = polyseme.load("m")("we see the loan clerk benk").targets
    assert (target.lemma, target.sense, target.definition, target.pos) == (
        "bank",
        "firm",
        "money vault",
        "NOUN",
    )


@pytest.mark.parametrize("method", ["logistic", "nppmi", "dense-centroid"])
def test_a_sheet_can_be_trained_and_evaluated_by_any_method(cli, train, tiny, method):
    assert train(tiny.sheet, "-o", "m", "--method", method, "--atoms", 30).code == 0
    for raw in ([], ["--raw"]):
        report = cli("evaluate", tiny.sheet, "-m", "m", "--json", *raw).json
        assert (report["n"], report["first_sense"]["f1"]) == (24, 0.5)
        assert report["f1"] > 0.9


def test_a_sorted_and_corrected_concordance_trains_as_it_is(cli, train, tiny):
    Path("notes.txt").write_text(
        "=we see the river mud bank - @fish\n\nwe see the money loan banks\n\n" * 3
    )
    assert cli("tag", "notes.txt", "-m", tiny.sheet_model, "-o", "c.csv").code == 0
    rows = list(csv.DictReader(Path("c.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["left"], rows[0]["right"]) == ("'=we see the river mud ", "' - @fish")
    with Path("c.csv").open("w", newline="") as corrected:
        writer = csv.DictWriter(corrected, rows[0], delimiter=";")
        writer.writeheader()
        for row in sorted(rows, key=lambda row: row["confidence"]):
            writer.writerow(row | {"sense": row["sense"].replace("firm", "lender")})
    assert train("c.csv", "-o", "m", "--json").json["n"] == 6
    assert senses("m", "we see the money loan bank") == [("bank", "lender")]


def test_a_concordance_of_wordnet_senses_keeps_their_names(cli, examples):
    text = "She sat on the bank of the river. The bank lent him money."
    cli("tag", "-t", text, "--words", "bank", "-o", "c.csv")
    assert cli("evaluate", "c.csv", "--json").json["f1"] == 1
    assert cli("train", "c.csv", "-o", "m").code == 0
    assert polyseme.load("m")(text).targets[0].name == "bank.n.01"


@pytest.mark.needs("wn")
def test_a_wn_lmf_wordnet_trains_and_converts_back(train, tmp_path, monkeypatch):
    import wn

    Path("toy.xml").write_text(LMF)
    Path("wide.xml").write_text(LMF.replace("UTF-8", "UTF-16"), "utf-16", newline="\r\n")
    assert train("wide.xml", "-o", "wide").code == 0
    assert train("--inventory", "toy.xml", "-o", "m").code == 0
    target, other = polyseme.load("m")("we see the clerk vault bank\n\na benk").targets
    assert other.lemma == "bank"
    assert (target.sense, target.synset, target.definition) == ("toy-bank-2", "toy-2", "money loan")
    wn.config.data_directory = tmp_path / "wn"
    wn.add("toy.xml", progress_handler=None)
    assert target.to_wn().id == target.to_wn(wn.Wordnet("toy:1")).id == "toy-2"
    Path("bad.xml").write_text(LMF.replace('.dtd">', '.dtd" [<!ENTITY e "x">]>'))
    assert train("bad.xml", "-o", "n").refused("bad.xml", "entities")


def test_a_file_of_open_english_wordnet(train, data):
    assert train(data / "allwords/wn-lmf/wn-verb.weather.xml", "-o", "m").code == 0
    (target,) = polyseme.load("m")("It blazed up.").targets
    assert (target.lemma, target.synset, target.pos) == ("blaze up", "oewn-02768764-v", "VERB")


def test_a_sheet_is_not_mixed_with_wordnets_corpora(train, tiny):
    assert train(tiny.sheet, tiny.corpus, "-o", "m").refused("--base en-base")
    assert train(tiny.sheet, "--base", "en-base", "-o", "m").refused("--encoder cannot be used")
