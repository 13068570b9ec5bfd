import pytest
from scipy.stats import binomtest

from polyseme.base.metrics import calibration_error, credits, f1_difference_interval, mcnemar, score


def test_scoring_follows_the_official_scorer():
    gold = {"several": ["a", "b"], "hedged": ["a"], "wrong": ["a"], "skipped": ["a"]}
    result = score(
        credits(gold, {"several": ["b"], "hedged": ["a", "x"], "wrong": ["x"], "?": ["a"]})
    )
    assert (result.precision, result.recall, result.n) == (1.5 / 3, 1.5 / 4, 4)
    assert result.f1 == pytest.approx(3 / 7)
    assert score(credits(gold, {})).f1 == 0


@pytest.mark.parametrize(("wins", "losses"), [(9, 1), (3, 3), (40, 61), (0, 5)])
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    first, second = [1] * wins + [0] * losses + [1, 0], [0] * wins + [1] * losses + [1, None]
    assert mcnemar(first, second) == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_the_bootstrap_interval_matches_the_normal_approximation():
    low, high = f1_difference_interval([1] * 1000, [1] * 900 + [0] * 100)
    margin = 1.96 * (0.1 * 0.9 / 1000) ** 0.5
    assert (low, high) == pytest.approx((0.1 - margin, 0.1 + margin), abs=0.003)


def test_calibration_error_does_not_cancel_across_bins():
    assert calibration_error([1, 1, 0.25, 0.25], [True, False, True, False]) == 0.375


@pytest.mark.parametrize(
    ("name", "f1", "answered"),
    [
        ("WNFirstsense.key", 65.2, 7253),
        ("MFS_semcor.key", 64.8, 7031),
        ("esc-predictions.key.txt", 80.7, 7251),
        ("bem-predictions.key.txt", 79.0, 7253),
        ("ewiser-predictions.key.txt", 78.3, 7253),
        ("glossbert-predictions.key.txt", 76.9, 7253),
        ("lmms-predictions.key.txt", 75.4, 7253),
    ],
)
def test_published_systems_get_their_published_scores(cli, data, name, f1, answered):
    gold = data / "allwords/raganato/ALL/ALL.gold.key.txt"
    result = cli("score", gold, data / "allwords/system-outputs" / name, "--json").json
    assert (round(100 * result["f1"], 1), result["answered"], result["n"]) == (f1, answered, 7253)


def test_score_compares_two_systems_and_reports_stray_ids(cli, tmp_path):
    for name, text in {"gold": "a x\nb y\n", "one": "a x\nb y\nc z\n", "two": "a x\nb q\n"}.items():
        (tmp_path / name).write_text(text)
    result = cli("score", "gold", "one", "--against", "two", "--json")
    assert (result.json["f1"], result.json["against"]["f1"], result.json["p_value"]) == (1, 0.5, 1)
    assert "1 id(s) are not in the gold file" in result.err
    assert "F1 difference 50.0" in cli("score", "gold", "one", "--against", "two").out
