"""ELMo at the paper's size, with random weights, against a plain step-by-step version.

Both get the same sentences of Wikipedia, batch size and threads, and start with no word known.
An argument sets the number of threads.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from polyseme.base.locations import data_roots
from polyseme.base.parallel import thread_count
from polyseme.encoders.elmo.characters import SENTENCE_END, SENTENCE_START, spell
from polyseme.encoders.elmo.inference import Embedder
from polyseme.encoders.elmo.network import Elmo, LstmLayer
from polyseme.formats.running_text import read_paragraphs
from polyseme.languages.paragraphs import sentence_forms
from polyseme.pretraining.elmo.corpus import NumberedText, write_index
from polyseme.pretraining.elmo.presets import PRESETS
from polyseme.pretraining.elmo.processes import Processes
from polyseme.pretraining.elmo.training import Trainer

TEXT = data_roots()[0] / "text" / "enwiki.txt.xz"
N_SENTENCES, BATCH_SIZE = 192, 32
# For training: a corpus that fills the small vocabulary by half, and rows and steps that are few.
TRAINING_SENTENCES = 30_000
TRAINING = {"small": (64, 12), "paper": (32, 2)}

Sentences = Sequence[Sequence[str]]


def plain_words(elmo: Elmo, spellings: Tensor) -> Tensor:
    characters = elmo.words.characters[spellings].mT
    peaks = [
        functional.conv1d(characters, bank.weight.permute(2, 1, 0), bank.bias).amax(dim=2)
        for bank in elmo.words.banks
    ]
    return elmo.words.projection(elmo.words.highways(torch.cat(peaks, dim=1).relu()))


def plain_lstm(layer: LstmLayer, weight: Tensor, direction: int, inputs: Tensor) -> Tensor:
    output = torch.zeros_like(inputs[0])
    cell = torch.zeros(len(output), layer.projection.shape[1])
    outputs = []
    for step in inputs:
        gates = torch.addmm(layer.bias[direction], torch.cat([step, output], dim=1), weight)
        i, j, f, o = gates.chunk(4, dim=1)
        cell = ((f + 1).sigmoid() * cell + i.sigmoid() * j.tanh()).clamp(-3, 3)
        output = (o.sigmoid() * cell.tanh() @ layer.projection[direction]).clamp(-3, 3)
        outputs.append(output)
    return torch.stack(outputs)


@torch.inference_mode()
def plain(elmo: Elmo, sentences: Sentences) -> list[np.ndarray]:
    """Batches in the order given. The CNN reads every token, and the LSTMs the padding too."""
    first, second = elmo.lstm.layers
    weights = [torch.cat([layer.from_input, layer.from_state], dim=1) for layer in (first, second)]
    vectors = []
    for start in range(0, len(sentences), BATCH_SIZE):
        batch = [[SENTENCE_START, *s, SENTENCE_END] for s in sentences[start : start + BATCH_SIZE]]
        words = [plain_words(elmo, torch.from_numpy(spell(s, 50)).long()) for s in batch]
        halves = []
        for direction, turned in enumerate((lambda rows: rows, lambda rows: rows.flip(0))):
            inputs = pad_sequence([turned(rows) for rows in words])
            lower = plain_lstm(first, weights[0][direction], direction, inputs)
            top = lower + plain_lstm(second, weights[1][direction], direction, lower)
            halves.append([turned(top[1 : len(s) - 1, row]) for row, s in enumerate(batch)])
        vectors += [torch.cat(pair, dim=1).numpy() for pair in zip(*halves, strict=True)]
    return vectors


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def inference(sentences: Sentences) -> None:
    elmo = Elmo(PRESETS["paper"].architecture).initialise(torch.Generator().manual_seed(0))
    # From a zero state the two must agree. This also warms both up.
    ours = Embedder(elmo, [2], batch_size=BATCH_SIZE, carry_state=True)(sentences[:4])
    np.testing.assert_allclose(np.vstack(ours), np.vstack(plain(elmo, sentences[:4])), atol=1e-4)
    n_tokens = sum(map(len, sentences))
    embed = Embedder(elmo, [2], batch_size=BATCH_SIZE)
    own = seconds(lambda: embed(sentences))
    print(f"polyseme, on {n_tokens:,} tokens: {n_tokens / own:,.0f} tokens/s", flush=True)
    for name, order in (("plain", sentences), ("plain, sorted first", sorted(sentences, key=len))):
        other = seconds(lambda order=order: plain(elmo, order))
        print(f"{name}: {n_tokens / other:,.0f} tokens/s; ratio {other / own:.2f}", flush=True)


def training(sentences: Sentences, folder: Path) -> None:
    write_index(sentences, folder / "corpus", PRESETS["small"].vocabulary_size, 50)
    for name, (rows, steps) in TRAINING.items():
        settings = replace(PRESETS[name], batch_size=rows, words=rows * steps * 20)
        alone = Processes(torch.device("cpu"))
        trainer = Trainer(NumberedText(folder / "corpus"), settings, alone, folder / name)
        took = sum(seconds(lambda own=trainer: own.step(own.model)) for _ in range(steps))
        print(
            f"training {name}, batch {rows}: {trainer.words_read / took:,.0f} words/s", flush=True
        )


if __name__ == "__main__":
    torch.set_num_threads(thread_count(int(sys.argv[1]) if sys.argv[1:] else None))
    text = list(islice(sentence_forms(read_paragraphs([TEXT]), "en"), TRAINING_SENTENCES))
    inference(text[:N_SENTENCES])
    with tempfile.TemporaryDirectory() as scratch:
        training(text, Path(scratch))
