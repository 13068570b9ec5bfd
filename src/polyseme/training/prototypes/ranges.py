"""Measure the range of each dense layer's inputs, so that int8 can use fixed scales."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.products import Matrix
from polyseme.base.progress import counted, stage
from polyseme.base.text import Sentence, plain_forms
from polyseme.encoders.subwords import Subwords
from polyseme.model import Disambiguator, pipeline_of
from polyseme.saved.parts import Parts

# Keys and values have the queries' input. GELU's output varies too much for one scale.
_LAYERS = (".query", "attention.output.dense", "intermediate.dense")


def with_ranges(wsd: Disambiguator, sentences: Iterable[Sentence]) -> Parts:
    """The model with ranges measured on these sentences. Values beyond them will be clipped."""
    parts = pipeline_of(wsd).parts
    if not (parts.tuned and parts.tuned.config) or parts.base:
        raise InputError(f"{wsd.name} has no encoder of its own that was tuned with --tune all.")
    try:
        import torch

        from polyseme.encoders.torch_bert import bert_module
    except ImportError:
        raise missing_extra("torch", "Measuring an encoder") from None
    checkpoint = parts.tuned.checkpoint(parts.encoder)
    bert = bert_module(checkpoint, max(parts.encoder.layers or ()))
    subwords = Subwords(checkpoint.tokenizer())
    bounds: dict[str, Matrix] = {}

    def note(name: str, _: Any, inputs: tuple[Any]) -> None:
        rows = inputs[0].flatten(0, -2).numpy()
        rows = np.concatenate([rows, bounds.get(name, rows[:0])])
        bounds[name] = np.stack([rows.min(axis=0), rows.max(axis=0)])

    for name, module in bert.named_modules():
        if name.endswith(_LAYERS):
            module.register_forward_pre_hook(partial(note, name))
    with stage("Measuring the layers' inputs") as advance, torch.inference_mode():
        for sentence in counted(sentences, advance):
            ids, _ = subwords.split(plain_forms(sentence.forms))
            bert(input_ids=torch.from_numpy(subwords.in_rows([ids], checkpoint.window)[0]))
    ranges = {f"{name}.range": own.astype(np.float16) for name, own in bounds.items()}
    return replace(parts, tuned=replace(parts.tuned, tensors={**parts.tuned.tensors, **ranges}))
