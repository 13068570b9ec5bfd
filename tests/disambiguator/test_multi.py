"""The built-in model `multi`, from raw text and through every door."""

import csv
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

import polyseme
from polyseme.inventories.linked import label_of_offset
from polyseme.inventories.shipped import FOLDER, MEASURED

FIXTURES = Path(__file__).parents[1] / "fixtures"
_LINES = (FIXTURES / "homonyms.tsv").read_text("utf-8").splitlines()[1:]
HOMONYMS = list(csv.DictReader(_LINES, delimiter="\t"))
TEXTS = [
    "Los bancos subieron los intereses de las hipotecas.",
    "Die Banken haben die Zinsen für Kredite erhöht.",
    "The banks raised the interest on loans.",
    "銀行はローンの金利を上げた。",
]
FIRM = "08420278-n"


@pytest.fixture(scope="module")
def multi(multilingual_encoder):
    return polyseme.load("multi")


def test_homonyms_get_their_lemma_and_mostly_their_sense(multi, wordnet):
    """From raw text, with no language given. With -s it prints the manual's figures."""
    right, wrong_lemmas = defaultdict(list), []
    for row in HOMONYMS:
        text, start = re.sub(r"[\[\]]", "", row["sentence"]), row["sentence"].index("[")
        (found,) = (t for t in multi(text).targets if t.start <= start < t.end)
        words, _, kind = row["english"].partition("/")
        english = wordnet.words(label_of_offset(found.synset)) if found.synset else []
        is_named = not set(words.split(",")).isdisjoint(map(str.lower, english))
        right[row["language"]].append(is_named and found.supersense.endswith(kind))
        ends_a_multiword = found.start < start and found.lemma.endswith(row["lemma"])
        if found.lemma.lower() != row["lemma"].lower() and not ends_a_multiword:
            wrong_lemmas.append((row["lemma"], found.lemma))
    n_right = sum(map(sum, right.values()))
    print(n_right, len(HOMONYMS), {code: sum(own) for code, own in right.items()})  # noqa: T201
    assert wrong_lemmas == []
    assert n_right >= 0.8 * len(HOMONYMS)
    assert all(sum(own) >= len(own) / 2 for own in right.values())


def test_the_figures_are_of_these_weights(multi):
    """If not, run the recipes `judges` and `measure` again."""
    assert json.loads((FOLDER / MEASURED).read_bytes())["model"] == multi.name


def test_the_readmes_example(multi):
    found = multi("Se sentó en un banco del parque.").targets
    assert [t.name.partition(".")[0] for t in found][1:] == ["bench", "park"]
    assert found[0].name in ("sit.v.01", "sit_down.v.01")


def test_a_multiword_must_fit_better_than_its_words(multi):
    def lemmas(text):
        return [target.lemma for target in multi(text).targets]

    assert "banco" in lemmas("Los abuelos descansan en un banco de la plaza.")
    assert "tarjeta de crédito" in lemmas("Pagué la cena con mi tarjeta de crédito.")


@pytest.mark.parametrize(
    ("text", "lemma"),
    [("Ellos fueron a la playa en tren.", "ir"), ("Ellos fueron muy amables conmigo.", "ser")],
)
def test_a_form_of_two_verbs_gets_the_one_that_fits(multi, text, lemma):
    assert next(t.lemma for t in multi(text).targets if t.text == "fueron") == lemma


def test_an_auxiliary_gets_no_sense_and_a_copula_with_no_subject_does(multi):
    def verbs(text):
        return [t.lemma for t in multi(text).targets if t.pos == "VERB"]

    assert verbs("J'ai pris un café au comptoir. Nous avons un chien.") == ["prendre", "avoir"]
    assert verbs("Estoy muy cansada, así que voy a acostarme pronto.")[0] == "estar"


def test_an_unmeasured_language_is_said_to_be_so_once(multilingual_encoder, caplog):
    wsd = polyseme.load("multi")
    list(wsd.stream([TEXTS[0], *["Etxe handi batean bizi dira mendiaren ondoan."] * 2]))
    assert [message.partition(",")[0] for message in caplog.messages] == [
        "Accuracy in Basque has not been measured"
    ]


def test_each_document_gets_its_own_language_whatever_its_neighbours(multi):
    documents = list(multi.stream(TEXTS))
    firms = [[t.lemma for t in document.targets if t.synset == FIRM] for document in documents]
    assert firms == [["banco"], ["Bank"], ["bank"], ["銀行"]]
    assert documents == [multi(text) for text in TEXTS]


def test_a_span_and_ready_tokens_get_the_answer_of_tagging(multi):
    expected = multi(TEXTS[0]).targets[0]
    assert multi.disambiguate(TEXTS[0], 4, 10) == expected
    assert multi([TEXTS[0].replace(".", " .").split()]).targets[0] == expected
    assert multi(TEXTS[0], words="banco").targets[0].sense == expected.sense


def test_a_word_and_its_translation_share_a_point(multi, en_small):
    river, firm = "They fished from the bank of the river.", "The bank lent us money."
    english = en_small.embed_many([(river, 21, 25), (firm, 4, 8)])
    russian = multi.embed_many(
        [("Они рыбачили на берегу реки.", 16, 22), ("Банк дал кредит.", 0, 4)]
    )
    assert (russian @ english.T).argmax(axis=1).tolist() == [0, 1]


def test_a_treebanks_lemma_and_tag_are_kept(cli, multi):
    words = [("El", "el", "DET"), ("vino", "venir", "VERB"), ("ayer", "ayer", "ADV")]
    lines = (f"{i}\t" + "\t".join([*word, *"______"]) for i, word in enumerate(words, 1))
    Path("in.conllu").write_text("\n".join(lines) + "\n")
    found = cli("tag", "in.conllu", "-m", "multi", "--language", "spa", "-f", "jsonl").targets
    assert (found[0]["lemma"], found[0]["pos"], found[0]["synset"][-1]) == ("venir", "VERB", "v")


def test_own_senses_join_the_languages_wordnet_and_come_back(multi, tmp_path):
    sentences = [
        "Guardé las fotos del móvil en la nube.",
        "La empresa trasladó sus servidores a la nube.",
        "Subimos los archivos a la nube cada noche.",
        "Los datos de la aplicación están en la nube.",
    ]
    rows = [{"word": "nube", "sense": "informática", "sentence": text} for text in sentences]
    mine = polyseme.train(rows, base="multi")
    mine.save(tmp_path / "mine")
    assert (tmp_path / "mine/model.safetensors").stat().st_size < 20_000
    text = "Mis documentos se guardan en la nube. Una nube gris tapó el sol antes de la lluvia."
    document = polyseme.load(tmp_path / "mine")(text)
    assert document == mine(text)
    clouds = [t.sense for t in document.targets if t.lemma == "nube"]
    assert clouds[0] == "informática"
    assert clouds[1].startswith("nube#")


def test_words_that_a_model_was_not_taught_are_tagged_as_by_its_base(multi):
    text = "Espero que ya no le duela la muñeca, porque el tiempo es horrible en Sevilla."
    theirs, ours = multi(text).targets, polyseme.load(FIXTURES / "multi-es")(text).targets
    assert [(t.sense, t.guessed) for t in ours] == [(t.sense, t.guessed) for t in theirs]
    assert [t.confidence for t in ours] == pytest.approx([t.confidence for t in theirs], abs=1e-3)


def test_an_inflection_that_the_wordnet_lists_gets_its_lemma(multi):
    text = "D'abord, fais chauffer le four et beurre un moule. La chambre d'amis est prête."
    assert [t.text for t in multi(text, words=["beurrer", "prêt"]).targets] == ["beurre", "prête"]
    text = "Luego vino mi hermana a cenar. Perdona que no te haya escrito antes."
    assert [t.text for t in multi(text, words="venir,escribir").targets] == ["vino", "escrito"]


@pytest.mark.parametrize(
    ("model", "language", "advice"),
    [
        ("multi", "es", "--language de"),
        ("multi", "en", "--language de"),
        (FIXTURES / "multi-es", None, "knows only Spanish"),
    ],
)
def test_text_in_another_language_brings_a_warning(multi, caplog, model, language, advice):
    wsd = polyseme.load(model, language=language)
    wsd(TEXTS[2] if language == "en" else TEXTS[0])
    assert caplog.messages == []
    wsd("Die Schüler müssen heute über die große Straße zur Bäckerei gehen.")
    (message,) = caplog.messages
    assert "looks like German" in message
    assert advice in message


def test_a_saved_model_still_gives_a_sense_that_only_an_earlier_release_listed(multi):
    piggy_bank, mine = "банк#04139859-n", polyseme.load(FIXTURES / "multi-ru")
    assert piggy_bank not in {it.sense for it in multi.senses("банк", language="ru")}
    text = "Дочка разбила свой глиняный банк и высыпала монеты. Банк выдал кредит."
    assert [t.sense for t in mine(text, words="банк").targets] == [piggy_bank, f"банк#{FIRM}"]


def test_own_senses_alone_are_learned_on_its_points(multi, examples):
    mine = polyseme.train(examples / "russian.csv", encoder="multi")
    assert mine.language == "ru"
    assert mine.review.accuracy > 0.7


def test_a_model_saved_on_top_of_it_keeps_opening(multi, caplog):
    mine = polyseme.load(FIXTURES / "multi-es")
    found = mine("Mis documentos se guardan en la nube.", words="nube").targets
    assert [t.sense for t in found] == ["informática"]
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("Я забыл ключ от двери в кармане.", "от замка"),
        ("У подножия горы течёт чистый ключ.", "родник"),
        ("Мы купили на рынке лук и картошку.", "овощ"),
        ("Стрелок поднял лук и прицелился.", "оружие"),
    ],
)
def test_a_model_that_a_release_trained_on_its_points_still_answers_rightly(multi, text, sense):
    mine = polyseme.load(FIXTURES / "multi-ru-points")
    assert [t.sense for t in mine(text).targets] == [sense]


@pytest.mark.needs("spacy")
@pytest.mark.parametrize("code", ["es", "xx"])
def test_spacy(multi, code):
    import spacy

    nlp = spacy.blank(code)
    nlp.add_pipe("polyseme", config={"model": "multi"})
    assert nlp(TEXTS[0])[1]._.synset == FIRM


def test_a_missing_encoder_offline_gets_one_message(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("POLYSEME_OFFLINE", "1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert cli("tag", "-m", "multi", "-t", TEXTS[0]).refused("MiniLM", "POLYSEME_OFFLINE")
