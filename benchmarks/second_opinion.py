"""Accuracy on ALL against the number of requests, with GPT-5.5's recorded answers as the replies.

They are replayed by a loopback server to `polyseme.evaluate`, so the real client and cache are
used. They answer another prompt than ours. Where the recording has none, our own is the reply.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from chat_server import ChatServer, choosing
from matplotlib.figure import Figure

import polyseme
from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Target
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.formats.keys import read_keys
from polyseme.model import pipeline_of
from polyseme.second_opinion.prompt import NONE, question_about
from polyseme.second_opinion.revising import certainty
from polyseme.second_opinion.settings import ASK_BELOW

THRESHOLDS = sorted({0, 0.4, 0.5, 0.6, ASK_BELOW, 0.8, 0.9, 1})
PLOT = Path(__file__).parents[1] / "docs" / "second-opinion.png"


def tagged(
    wsd: polyseme.Disambiguator, corpus: str
) -> Iterator[tuple[Sentence, Target, Prediction]]:
    for sentence, predictions in pipeline_of(wsd).tag(read_with_senses(corpus_path(corpus))):
        for target, prediction in zip(sentence.targets or (), predictions, strict=True):
            yield sentence, target, prediction


def best_threshold(wsd: polyseme.Disambiguator) -> float:
    """By Youden's J on SemEval-2007: the share of errors asked, less that of right answers."""
    ambiguous = [(t, p) for _, t, p in tagged(wsd, "semeval2007") if p.alternatives]
    sure = np.array([certainty(p) for _, p in ambiguous])
    is_right = np.array([p.sense in t.gold for t, p in ambiguous])
    return max(
        (step / 20 for step in range(1, 20)),
        key=lambda below: np.mean(sure[~is_right] < below) - np.mean(sure[is_right] < below),
    )


def draw(requests: list[int], scores: list[float]) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(requests, scores, marker="o")
    for below, point in zip(THRESHOLDS, zip(requests, scores, strict=True), strict=True):
        weight = "bold" if below == ASK_BELOW else None
        axes.annotate(f"{below:g}", point, (5, -13), textcoords="offset points", weight=weight)
    axes.set(xlabel="Requests, for 7,253 words. Each point is a value of --ask-below.", ylabel="F1")
    axes.margins(0.07, 0.12)
    axes.grid(alpha=0.3)
    figure.savefig(PLOT, dpi=110)


def main() -> None:
    wsd = polyseme.load()
    print(f"SemEval-2007 chooses --ask-below {best_threshold(wsd)}; the default is {ASK_BELOW}")
    recording = read_keys(Path(os.environ["POLYSEME_DATA"], "allwords/gpt55-answers.key.txt"))
    inventory = pipeline_of(wsd).lexicons.of().inventory
    choices, recorded = {}, []
    for sentence, target, ours in tagged(wsd, "ALL"):
        question = question_about(sentence, ours, inventory)
        (key, *_) = recording.get(target.id, [ours.sense])
        keys = [candidate.answer.sense for candidate in question.candidates]
        # A few recorded answers are senses of another lemma or part of speech.
        choices.setdefault(question.text, keys.index(key) + 1 if key in keys else NONE)
        recorded += [question.text] * (target.id in recording)

    requests, scores = [], []
    with (
        tempfile.TemporaryDirectory() as cache,
        ChatServer(lambda request: choosing(choices[request.text])) as server,
    ):
        os.environ["POLYSEME_CACHE"] = cache
        for below in THRESHOLDS:
            result = polyseme.evaluate(
                wsd, "ALL", ask="replay", ask_url=server.url, ask_below=below
            )
            # The thresholds rise, so the earlier requests are this run's cached ones.
            asked = {request.text for request in server.requests}
            share = np.mean([text in asked for text in recorded])
            requests.append(len(server.requests))
            scores.append(100 * result.f1)
            print(
                f"below {below}: {requests[-1]:,} requests, {share:.1%} of the recorded instances, "
                f"{result.to_dict()['ask']['failed']} failed, F1 {scores[-1]:.1f}"
            )
    draw(requests, scores)


if __name__ == "__main__":
    main()
