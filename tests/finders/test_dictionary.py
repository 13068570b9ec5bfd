"""Tagging with a dictionary, from the finder to the reader's pages."""

import pickle
from pathlib import Path

import bank_lines
import pytest
from lxml import html

import polyseme


@pytest.fixture(scope="module")
def dictionary(examples):
    return examples / "dictionary.csv"


@pytest.fixture(scope="module")
def wsd(dictionary):
    return polyseme.load(inventory=dictionary)


def found(wsd, text, **options):
    targets = wsd(text, **options).targets
    return {" ".join(text[a:b] for a, b in t.spans): t.sense for t in targets}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We fished from the muddy bank of the river.", {"bank": "bank.river"}),
        ("The banks lent him money.", {"banks": "bank.money"}),
        ("The plane banked to the left.", {"banked": "bank.tilt"}),
        ("Two mice ate the cheese.", {"mice": "mouse.animal"}),
        ("She gave up smoking.", {"gave up": "give_up.stop"}),
        ("She gave it up.", {"gave up": "give_up.stop"}),
        ("Review my PRs.", {"PRs": "pull_request"}),
        ("Pull Requests need a review.", {"Pull Requests": "pull_request"}),
        ("Slack is down, so ask IT to fix it.", {"Slack": "slack.app", "IT": "it.department"}),
        ("It took up the slack in its rope, and slacked off.", {}),
    ],
)
def test_headwords_forms_and_phrases_are_found_with_their_capitals(wsd, text, expected):
    assert found(wsd, text) == expected


def test_one_word_gets_the_dictionarys_own_id_and_definition(wsd):
    text = "We fished from the bank of the river."
    answer = pickle.loads(pickle.dumps(wsd)).disambiguate(text, 19, 23, "bank", "NOUN")
    assert (answer.sense, answer.definition[:18]) == ("bank.river", "The sloping ground")
    assert [other.sense for other in answer.alternatives] == ["bank.money"]
    assert wsd.explain(text, 19, 23).senses[0].sense == "bank.river"


def test_a_word_of_another_part_of_speech_is_found_but_doubted(wsd):
    (target,) = wsd("She moused over the link.").targets
    assert target.lemma == "mouse" and target.confidence <= 0.5


def test_a_word_is_asked_for_in_all_the_dictionarys_forms(wsd):
    text = "The bank merged my PR."
    assert found(wsd, text, words="pull request") == {"PR": "pull_request"}


@pytest.fixture
def glossary(tmp_path):
    def load(*rows, header="term,definition"):
        (path := tmp_path / "terms.csv").write_text("\n".join([header, *rows]), "utf-8")
        return polyseme.load(inventory=path, language="en")

    return load


@pytest.mark.parametrize("phrases", [[], ["Cash flow,x", "Interest rate,y", "Balance sheet,z"]])
def test_where_every_term_has_a_capital_the_use_tells_words_from_names(glossary, phrases):
    wsd = glossary(
        "Port,A socket on a computer for a cable",
        "Slack,A messaging app for teams",
        "Spark,An engine for processing big data",
        "IT,Information technology",
        "WHO,World Health Organization",
        *phrases,
    )
    assert found(wsd, "Plug the cable into another port.") == {"port": "Port.1"}
    assert found(wsd, "Who said it was the slack in the rope that sparked the row?") == {}


def test_the_senses_of_a_headword_compete_with_those_of_its_lemma(glossary):
    wsd = glossary(
        "find,1,verb,To discover something by searching,found",
        "found,1,verb,To set up an organisation or a school,",
        "glass,1,noun,A vessel from which one drinks,",
        "glasses,1,noun,Lenses worn in front of the eyes,",
        "meet,1,noun,A sports competition,",
        "meeting,1,noun,A gathering for discussion,",
        header="word,sense,pos,definition,forms",
    )
    text = "I found my keys. We hope to found a school. She put on her glasses to read. "
    *rivals, meeting = wsd(text + "He poured wine into two glasses. The meeting is over.").targets
    assert [it.lemma for it in rivals] == ["find", "found", "glasses", "glass"]
    assert [it.own_name for it in rivals[0].alternatives] == ["found.verb.1"]
    assert meeting.lemma == "meeting" and meeting.confidence > 0.8


def test_terms_are_found_with_their_marks_and_without_their_decorations(glossary):
    terms = [".NET", "net", "C++", "C", "to borrow", '"colour, color"', "pull request (PR)"]
    wsd = glossary(*(f"{term},A thing." for term in terms))
    targets = wsd("We use .NET and C++ here. She borrowed a color for the PR.").targets
    assert [it.text for it in targets] == [".NET", "C++", "borrowed", "color", "PR"]


def test_an_abbreviation_is_not_dropped_for_its_bare_context(wsd):
    assert found(wsd, "Review my PRs.", min_fit=0.5) == {"PRs": "pull_request"}


def test_a_noun_and_a_verb_with_one_id_are_counted_apart(cli):
    rows = ["word,sense,pos,definition", "fish,a,noun,An animal in water", "fish,a,verb,To angle"]
    Path("fish.csv").write_text("\n".join(rows))
    Path("a.txt").write_text("They like to fish in the lake. A fish swam past.")
    counted = cli(
        "count", "a.txt", "--words", "fish", "--inventory", "fish.csv", "--language", "en"
    ).out
    assert "fish.noun.a" in counted and "fish.verb.a" in counted


def test_the_manuals_notes_have_words_of_its_dictionary(wsd, examples):
    assert {"port", "driver"} <= found(wsd, (examples / "notes.txt").read_text()).keys()


def test_a_trained_glossary_respects_capitals_too(tmp_path):
    rows = ["Spark,engine,A tool for big data", "IT,dept,The computer staff", "pod,team,A team"]
    (path := tmp_path / "terms.csv").write_text("\n".join(["word,sense,definition", *rows]))
    polyseme.train(path, language="en").save(tmp_path / "model")
    text = "Pods say it sparked a debate in IT about Spark."
    assert list(found(polyseme.load(tmp_path / "model"), text)) == ["Pods", "IT", "Spark"]


def test_uses_are_evaluated_and_counted(cli, dictionary, tmp_path):
    rows = [
        "bank,bank.river,We fished from the river bank.",
        "bank,bank.money,The bank lent money.",
    ]
    (tmp_path / "uses.csv").write_text("\n".join(["word,sense,text", *rows]))
    report = cli("evaluate", "uses.csv", "--inventory", dictionary, "--json").json
    assert (report["n"], report["f1"], report["first_sense"]["f1"]) == (2, 1, 0.5)
    (tmp_path / "a.txt").write_text("The bank lent money. Two mice ate the cheese.")
    counted = cli("count", "a.txt", "--words", "mouse", "--inventory", dictionary)
    assert "mouse.animal" in counted.out, counted.err


@pytest.mark.needs("spacy")
def test_spacy_takes_a_dictionary(dictionary):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("polyseme", config={"inventory": str(dictionary)})
    assert nlp("Two mice ate the cheese.")[1]._.sense == "mouse.animal"


def test_a_project_starts_from_the_dictionarys_senses_and_remembers_it(dictionary, tmp_path):
    from polyseme.annotation.opening import open_project
    from polyseme.disambiguator.settings import Loading

    path = bank_lines.write_project(tmp_path / "a.polyseme", inventory=dictionary)
    with open_project(path, Loading()) as project:
        word = project.word(1)
        suggested = [word.senses[sense].key for sense in word.suggested("Ann").values()]
    names = {bank_lines.RIVER: "bank.river", bank_lines.MONEY: "bank.money"}
    right = [
        names[key] == own for key, own in zip(bank_lines.SENSE_OF.values(), suggested, strict=True)
    ]
    assert sum(right) > 0.9 * len(right)


def test_count_says_how_many_uses_do_not_fit_and_shows_none_as_typical(glossary, tmp_path):
    wsd = glossary("pipeline,An automated sequence of jobs that build and deploy software")
    meant = "The deployment pipeline compiles the code and runs its tests"
    others = [f"The {it} pipeline leaks near the old village." for it in ("oil", "gas")]
    (tmp_path / "a.txt").write_text("\n\n".join([meant, *others]))
    (word,) = polyseme.count(tmp_path / "a.txt", "pipeline", model=wsd).words
    assert any("2 of 3 uses" in note and "--min-fit" in note for note in word.notes)
    assert [use.text for use in word.senses[0].typical] == [meant]


@pytest.fixture(scope="module")
def german(encoder_of_multi, tmp_path_factory):
    words = """Essen, essen, anfangen, mein, meinen, verlieren, Spiel, Spielen, Stand, aufstehen,
        Nase, die Nase voll haben, Fischer, Problem"""
    rows = [f"{word},{word},{word}" for word in map(str.strip, words.split(","))]
    path = tmp_path_factory.mktemp("german") / "de.csv"
    path.write_text("\n".join(["word,sense,definition", *rows]))
    return polyseme.load(inventory=path, language="de")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wir essen das Essen. Er fängt morgen an.", ["essen", "Essen", "anfangen"]),
        ("Ich suche meinen Hund. Wir meinen das.", ["mein", "meinen"]),
        ("Wir haben das Spiel verloren.", ["Spiel", "verlieren"]),
        ("Anna stand früh auf.", ["aufstehen"]),
        ("Sie hat jetzt die Nase voll. Die Nase ist rot.", ["die Nase voll haben", "Nase"]),
    ],
)
def test_a_dictionary_of_another_language_gets_multi(german, text, expected):
    assert german.name.startswith("multi@")
    assert [it.sense for it in german(text).targets] == expected


def test_a_noun_is_no_form_of_a_longer_german_noun(german):
    (game,) = german("Das Spiel ist kurz.").targets
    assert game.sense == "Spiel" and not game.alternatives


def test_a_name_that_is_also_a_german_noun_is_doubted(german):
    (name,) = german("Herr Fischer kommt.").targets
    assert name.confidence <= 0.5


@pytest.mark.parametrize("output", ["page.html", "cards.anki.txt"])
def test_a_reader_is_told_that_a_compound_is_guessed(german, tmp_path, output):
    (tmp_path / "a.txt").write_text("Wir lösen das Fahrradproblem.", "utf-8")
    german.tag_files(tmp_path / "a.txt", tmp_path / output)
    assert "Guessed: this sense is not listed" in (tmp_path / output).read_text("utf-8")


def test_text_in_another_language_than_the_dictionarys_gets_a_warning(german, glossary, caplog):
    german("Die Kinder sitzen mit den Hunden auf der Bank.")
    assert "looks like" not in caplog.text
    german("The gift was in the hut, and the old boot was bad for all of the children.")
    assert "looks like English, but de.csv is read as a dictionary of German" in caplog.text
    glossary("Hund,dog")("Die Kinder sitzen mit den Hunden auf der Bank vor den Häusern.")
    assert "If its words are German, add --language de" in caplog.text


@pytest.fixture
def marked_up(tmp_path):
    rows = [
        "bank,1,<script>x</script> money [sound:a.mp3] \\(x",
        'bank,2,"a river\'s ""edge""\tland"',
    ]
    (path := tmp_path / "marked.csv").write_text("\n".join(["word,sense,definition", *rows]))
    text = "The bank lent <i>money</i>. We fished from the river bank. The bank lent more money."
    return "tag", "-t", text, "--inventory", path, "--language", "en"


def test_the_page_shows_runners_up_and_keeps_markup_as_text(cli, marked_up):
    page = html.fromstring(cli(*marked_up, "-f", "html").out)
    notes = page.xpath("//mark/@data-sense")
    assert notes[0].startswith("bank.1 (") and "\n<script>x</script> money" in notes[0]
    assert any("\n\nor " in note for note in notes)
    assert not page.xpath("//script | //i")


def test_anki_gets_each_sense_once_with_its_sentence(cli, marked_up, tmp_path):
    assert cli(*marked_up, "-o", "cards.anki.txt").code == 0
    lines = (tmp_path / "cards.anki.txt").read_text("utf-8").splitlines()
    assert lines[:2] == ["#separator:tab", "#html:true"]
    money, river = (line.split("\t") for line in lines if not line.startswith("#"))
    assert "We fished from the river <b>bank</b>." in river[0]
    assert html.fromstring(river[1])[0].text == 'a river\'s "edge" land'
    assert "<script" not in money[1] and "[sound:" not in money[1] and "\\(" not in money[1]
    assert money[3] != river[3]


def test_a_note_keeps_its_guid_when_senses_are_renumbered(glossary, tmp_path):
    (tmp_path / "a.txt").write_text("In the evening a seal swam past the boat and dived.")
    rows, notes = ["seal,A sea mammal with flippers", "in,Within"], []
    for earlier in ([], ["seal,A wax emblem on a document"]):
        glossary(*earlier, *rows).tag_files(tmp_path / "a.txt", tmp_path / "cards.anki.txt")
        lines = (tmp_path / "cards.anki.txt").read_text("utf-8").splitlines()
        notes.append([line.split("\t")[2:] for line in lines if not line.startswith("#")])
    assert [guid for _, guid in notes[0]] == [guid for _, guid in notes[1]]
    assert [tags.split()[0] for tags, _ in notes[0]] == ["polyseme::noun", "polyseme::adp"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Acronym,Term,Definition,Aliases", "SLA,service agreement,A contract,SLO"),
        ("Glossary term,What it means,Acronym,Alias", "service agreement,A contract,SLA,SLO"),
        ("Abbreviation,Stands for,Variants", "SLA,service agreement,SLO"),
    ],
)
def test_a_glossarys_usual_columns_are_all_read(glossary, header, row):
    assert list(found(glossary(row, header=header), "The SLA has an SLO.")) == ["SLA", "SLO"]
