"""Run a trained ELMo over sentences."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polyseme.base.parallel import batched
from polyseme.encoders.elmo.characters import SENTENCE_END, SENTENCE_START, spell, trimmed
from polyseme.encoders.elmo.network import Elmo, State

Sentences = Sequence[Sequence[str]]

_WORDS_AT_ONCE = 256
_REMEMBERED_WORDS = 100_000
# Long sentences go through in stretches of this many tokens, so that the gates fit in memory.
_TOKENS_AT_ONCE = 1024
# Training never shows ELMo a zero state after its first batch. This text is of no language.
_OPENINGS = ["1 2 3", "a b c", "а б в", "1999 , 20", ". . .", "ana ina ona", "ана ина она"]
_WARM_UP = [str(number) for number in range(1, 11)]


class Embedder:
    """Gives the mean of some of ELMo's `layers`. Layer 0 is the words without context.

    Every sentence starts from one warmed-up state. With `carry_state`, each row of a batch
    starts where that row of the last batch ended, from zeros, as in bilm-tf and AllenNLP.
    """

    def __init__(
        self, elmo: Elmo, layers: Sequence[int], *, batch_size: int, carry_state: bool = False
    ) -> None:
        self._elmo, self._layers = elmo, layers
        self._batch_size, self._carry_state = batch_size, carry_state
        self._known: dict[str, Tensor] = {}
        self._states = (
            elmo.zero_states(batch_size)[: max(layers)] if carry_state else self._warm_states()
        )

    @torch.inference_mode()
    def __call__(self, sentences: Sentences) -> list[NDArray[np.float32]]:
        """An `(n_tokens, 2 * projection_dim)` array for each sentence."""
        if len(self._known) > _REMEMBERED_WORDS:
            self._known.clear()
        self._learn([word for sentence in sentences for word in sentence])
        order = list(range(len(sentences)))
        if not self._carry_state:
            order.sort(key=lambda i: -len(sentences[i]))
        vectors: dict[int, NDArray[np.float32]] = {}
        for start in range(0, len(order), self._batch_size):
            members = order[start : start + self._batch_size]
            rows = sorted(range(len(members)), key=lambda row: -len(sentences[members[row]]))
            states = [(output[:, rows], cell[:, rows]) for output, cell in self._states]
            results, states = self._run([sentences[members[row]] for row in rows], states)
            vectors.update(zip((members[row] for row in rows), results, strict=True))
            if self._carry_state:
                for kept, new in zip(self._states, states, strict=True):
                    kept[0][:, rows], kept[1][:, rows] = new
        return [vectors[i] for i in range(len(sentences))]

    def _warm_states(self) -> list[State]:
        """The most typical of several warm-ups, for each direction.

        From zeros, a network can fall into a state that training never met and no text dislodges.
        """
        states = self._elmo.zero_states(len(_OPENINGS))[: max(self._layers)]
        if not states:
            return []
        for batch in ([text.split() for text in _OPENINGS], [_WARM_UP] * len(_OPENINGS)):
            states = self._run(batch, states)[1]
        cells = torch.cat([cell for _, cell in states], dim=2)
        typical = (cells[:, :, None] - cells[:, None]).abs().sum(dim=(2, 3)).argmin(dim=1)
        rows = typical[:, None, None].expand(-1, self._batch_size, -1)
        return [
            (output.take_along_dim(rows, 1), cell.take_along_dim(rows, 1))
            for output, cell in states
        ]

    def _learn(self, words: Sequence[str]) -> None:
        """The character CNN sees each word once, among words of about its length."""
        shape = self._elmo.architecture
        new = [word for word in dict.fromkeys(words) if word not in self._known]
        new.sort(key=len)
        for start in range(0, len(new), _WORDS_AT_ONCE):
            some = new[start : start + _WORDS_AT_ONCE]
            spellings = trimmed(spell(some, shape.word_length), shape.widest_filter)
            vectors = self._elmo.words(torch.from_numpy(spellings).to(self._elmo.device))
            self._known.update(zip(some, vectors, strict=True))

    @torch.inference_mode()
    def _run(
        self, longest_first: Sentences, states: list[State]
    ) -> tuple[list[NDArray[np.float32]], list[State]]:
        marked = [[SENTENCE_START, *sentence, SENTENCE_END] for sentence in longest_first]
        tokens = [word for sentence in marked for word in sentence]
        self._learn(tokens)
        lengths = np.array([len(sentence) for sentence in marked])
        ends = lengths.cumsum()
        # For each direction, which token each place in the packed sequence holds.
        steps, rows = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        packing = np.stack([(ends - lengths)[rows] + steps, ends[rows] - 1 - steps])
        places = torch.from_numpy(packing).to(self._elmo.device)
        words = torch.stack([self._known[token] for token in tokens])
        packed, states = self._mean_of_layers(words[places], np.bincount(steps).tolist(), states)
        unpacked = words.new_empty(len(tokens), 2, words.shape[1])
        unpacked[places[0], 0], unpacked[places[1], 1] = packed
        vectors = np.split(unpacked.flatten(1).cpu().numpy(), ends[:-1])
        return [sentence[1:-1] for sentence in vectors], states

    def _mean_of_layers(
        self, inputs: Tensor, sizes: list[int], states: list[State]
    ) -> tuple[Tensor, list[State]]:
        means, done = [], 0
        for stretch in batched(sizes, _TOKENS_AT_ONCE, int):
            some = inputs[:, done : done + sum(stretch)]
            outputs, states = self._elmo.lstm(some, stretch, states)
            means.append(torch.stack([[some, *outputs][layer] for layer in self._layers]).mean(0))
            done += sum(stretch)
        return torch.cat(means, dim=1), states
