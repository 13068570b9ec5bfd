"""The peer of tagging.py: transformers in fp32, a sentence at a time, and SPAMS on every token.

It is given tokenised sentences, and stops at the sparse codes, so it does less than polyseme.
"""

import os
import sys
from pathlib import Path

import numpy as np
import spams
import torch
from transformers import AutoModel, AutoTokenizer

ENCODER, PENALTY = "google-bert/bert-base-cased", 0.05


def main(atoms: np.ndarray, text: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    vectors = []
    for line in filter(None, text.read_text("utf-8").splitlines()):
        inputs = tokenizer(line.split(), is_split_into_words=True, return_tensors="pt")
        with torch.inference_mode():
            states = encoder(**inputs, output_hidden_states=True).hidden_states
        pieces = torch.stack(states[-4:]).mean(0)[0, 1:-1].numpy()
        words = np.array(inputs.word_ids()[1:-1])
        vectors += [pieces[words == word].mean(0) for word in np.unique(words)]
    unit = np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    spams.lasso(
        np.asfortranarray(unit.T),
        D=np.asfortranarray(atoms.T),
        lambda1=PENALTY,
        pos=True,
        numThreads=os.cpu_count(),
    )


if __name__ == "__main__":
    main(np.load(sys.argv[1]), Path(sys.argv[2]))
