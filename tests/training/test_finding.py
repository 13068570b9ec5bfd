import pytest
import safetensors.numpy

from polyseme import InputError
from polyseme.finders.english import weights
from polyseme.training.judge.verdicts import Choice
from polyseme.training.judge.weights import fit_weights
from recipes.finder.corpora import read_parseme, read_streusle
from recipes.finder.name_use import count_name_use

INLINE = (
    "a-1\tThey|PRON turned_ it|PRON _down|V.VPC.full-v.social at_once|ADV .|PUNCT\n"
    "a-2\tCome|V-v.motion~in|P-p.Direction for|P a|DET hot_dog|N-n.FOOD\n"
)


def cupt(name, *words):
    rows = [f"{i}\t{form}" + "\t_" * 8 + f"\t{mark}" for i, (form, mark) in enumerate(words, 1)]
    return "\n".join([f"# source_sent_id = . . {name}", *rows, "", ""])


CUPT = cupt("1", ("Give", "1:VPC.full"), ("it", "*"), ("up", "1")) + cupt("reviews-1", ("Go", "*"))


def multiwords(sentences):
    return [("_".join(s.forms[i] for i in t.tokens), t.pos) for s in sentences for t in s.targets]


def test_multiwords_are_read_with_their_gaps(tmp_path):
    (tmp_path / "a.vis").write_text(INLINE)
    (tmp_path / "a.cupt").write_text(CUPT)
    assert multiwords(read_streusle(tmp_path / "a.vis")) == [
        ("turned_down", "VERB"), ("at_once", "ADV"), ("hot_dog", "NOUN"), ("Come_in", "X")
    ]  # fmt: skip
    sentences = list(read_parseme(tmp_path / "a.cupt"))
    assert (len(sentences), multiwords(sentences)) == (1, [("Give_up", "VERB")])
    with pytest.raises(InputError, match="line 1: expected 11 columns"):
        list(read_parseme(tmp_path / "a.vis"))


def test_the_weights_are_those_of_a_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    rows = [[1, x / 4] for x in range(-6, 14)]
    are_right = [x % 3 != 0 and x > 1 for x in range(-6, 14)]
    choices = [
        Choice([{"one": one, "x": x}, {}], [right, not right])
        for (one, x), right in zip(rows, are_right, strict=True)
    ]
    expected = LogisticRegression(fit_intercept=False).fit(rows, are_right).coef_[0]
    assert list(fit_weights(choices).values()) == pytest.approx(expected, abs=0.01)


def test_the_command_learns_the_weights(cli, tmp_path):
    instances = [
        ("Dogs", "dog%1:05:00::", "NOUN"),
        ("gave up", "give_up%2:40:00::", "VERB"),
        ("glasses", "glasses%1:06:00::", "NOUN"),
    ]
    sentences, keys = [], []
    for n in range(4):
        words = []
        for i, (form, key, pos) in enumerate(instances):
            lemma = key.partition("%")[0]
            words.append(f'<instance id="s{n}.{i}" lemma="{lemma}" pos="{pos}">{form}</instance>')
            keys.append(f"s{n}.{i} {key}\n")
        sentences.append(f'<sentence id="s{n}">{"".join(words)}</sentence>')
    corpus = f'<corpus lang="en"><text id="d">{"".join(sentences)}</text></corpus>'
    files = {"a.data.xml": corpus, "a.gold.key.txt": "".join(keys), "a.vis": INLINE, "a.cupt": CUPT}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    cli("build", "finder", "a.data.xml", "a.vis", "a.cupt", "-o", "out")
    tensors = safetensors.numpy.load_file(tmp_path / "out" / weights.SHIPPED_WEIGHTS.name)
    readings, plain = (weights._weights(tensors[name]) for name in ("readings", "multiwords"))
    assert readings["n own is glasses"] > 0 > readings["n stem is glasses"]
    assert plain["v lemma give_up"] > 0
    assert not any("#" in name for name in plain)
    assert readings["none follows NOUN living"] > 0


def test_a_words_use_as_a_name_is_counted_in_a_census_and_a_text(tmp_path):
    files = {
        "dist.female.first": "ROSE 0.296 1 1\nZORA 0.1 1 2\n",
        "dist.male.first": "ROSE 0.004 1 1\n",
        "dist.all.last": "ROSE 0.005 1 1\nBAKER 0.171 1 2\nTABLE 0.000 1 3\n",
        "text": "Table salt. Table tops. We saw Rose and Rose and a rose in Paris.\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    counted = count_name_use(tmp_path, tmp_path / "text", lambda word: word != "zora")
    assert counted == {"rose": "212", "baker": "020"}
