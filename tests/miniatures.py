"""A miniature encoder, WordNet, corpus and treebank, all made up here."""

import json
import random
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers.implementations import BertWordPieceTokenizer

# (part of speech, lexicographer file, words with lex ids, definition, head's position)
SYNSETS = [
    ("n", 17, [("bank", 1), ("shore", 0)], "land beside water", None),
    ("n", 14, [("bank", 0)], "a firm that keeps money", None),
    ("n", 17, [("river", 0)], "a wide stream", None),
    ("n", 21, [("money", 0)], "coins and notes", None),
    ("n", 5, [("mouse", 0)], "a small rodent", None),
    ("n", 6, [("mouse", 0)], "a pointing device", None),
    ("v", 41, [("give_up", 0)], "stop trying", None),
    ("v", 39, [("see", 0)], "notice by eye", None),
    ("a", 0, [("able(p)", 0)], "having the means", None),
    ("s", 0, [("able", 0), ("clever", 0)], "skilled", 8),
    ("r", 2, [("soon", 0)], "before long", None),
]
SHORE, FIRM = "bank%1:17:01::", "bank%1:14:00::"
CONTEXTS = {SHORE: ["river", "mud", "fish", "reeds"], FIRM: ["money", "loan", "clerk", "vault"]}
SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}


def write_encoder(folder, positions=32, dim=32):
    """Random weights, large enough for the context to show in a word's vector."""
    folder.mkdir(parents=True)
    letters = string.ascii_lowercase + string.digits
    words = ["the", "bank", "we", "see", *(w for own in CONTEXTS.values() for w in own)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words, *letters, *".,[]:'"]
    vocabulary += [f"##{letter}" for letter in letters]
    tokenizer = BertWordPieceTokenizer({word: i for i, word in enumerate(vocabulary)})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    rng = np.random.default_rng(0)
    tensors = {}

    def dense(name, rows, columns, size=1.0):
        tensors[f"{name}.weight"] = rng.normal(0, size * columns**-0.5, (rows, columns))
        tensors[f"{name}.bias"] = rng.normal(0, 0.1, rows)

    def norm(name):
        tensors[f"{name}.LayerNorm.weight"] = rng.normal(1, 0.1, dim)
        tensors[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.1, dim)

    tables = {"word": (len(vocabulary), 1), "position": (positions, 0.05), "token_type": (2, 0.1)}
    for kind, (rows, size) in tables.items():
        tensors[f"embeddings.{kind}_embeddings.weight"] = rng.normal(0, size, (rows, dim))
    norm("embeddings")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for role, size in (("query", 0.3), ("key", 0.3), ("value", 2)):
            dense(f"{layer}.attention.self.{role}", dim, dim, size)
        for part in ("attention.output", "intermediate", "output"):
            dense(f"{layer}.{part}.dense", dim, dim)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    save_file({k: v.astype(np.float16) for k, v in tensors.items()}, folder / "model.safetensors")
    config = {
        "model_type": "bert", "hidden_size": dim, "intermediate_size": dim, "num_hidden_layers": 2,
        "num_attention_heads": 2, "max_position_embeddings": positions,
        "vocab_size": len(vocabulary),
    }  # fmt: skip
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def write_wordnet(folder, header="  1 WordNet 3.0 in miniature\n"):
    """A longer `header` moves every offset, as some copies of WordNet do."""
    folder.mkdir(parents=True)
    data = dict.fromkeys(SUFFIXES.values(), header)
    offsets, index, senses = [], {}, []
    for kind, lexicographer_file, words, definition, head in SYNSETS:
        suffix = SUFFIXES[kind]
        offsets.append(offset := len(data[suffix]))
        listed = " ".join(f"{word} {lex_id:x}" for word, lex_id in words)
        pointers = "000" if head is None else f"001 & {offsets[head]:08d} a 0000"
        data[suffix] += (
            f"{offset:08d} {lexicographer_file:02d} {kind} {len(words):02x} {listed} {pointers} "
            f'| {definition}; "an example"  \n'
        )
        for word, lex_id in words:
            lemma = word.removesuffix("(p)")
            index.setdefault((suffix, lemma), []).append(f"{offset:08d}")
            tail = "able:00" if kind == "s" else ":"
            key = f"{lemma}%{'nvars'.index(kind) + 1}:{lexicographer_file:02d}:{lex_id:02d}:{tail}"
            senses.append(f"{key} {offset:08d} {len(index[suffix, lemma])} 1\n")
    (folder / "index.sense").write_text("".join(sorted(senses)))
    for suffix, text in data.items():
        (folder / f"data.{suffix}").write_text(text)
        lines = [
            f"{lemma} {suffix[0]} {len(own)} 0 {len(own)} 0 {' '.join(own)}\n"
            for (where, lemma), own in sorted(index.items())
            if where == suffix
        ]
        (folder / f"index.{suffix}").write_text(header + "".join(lines))
        (folder / f"{suffix}.exc").write_text("mice mouse\n" if suffix == "noun" else "")
    return folder


def labelled_sentences(n, seed):
    rng = random.Random(seed)
    for number in range(n):
        sense = [SHORE, FIRM][number % 2]
        yield sense, ["we", "see", "the", *rng.choices(CONTEXTS[sense], k=3), "bank", "."]


def write_corpus(path, n=240, seed=0):
    """NAME.data.xml and its key file, with ten sentences in each document."""
    xml, keys = ['<?xml version="1.0" encoding="UTF-8"?>\n<corpus lang="en">\n'], []
    for number, (sense, words) in enumerate(labelled_sentences(n, seed)):
        place = f"d{number // 10:03d}.s{number % 10:03d}"
        xml.append(f'<text id="{place[:4]}">\n' * (number % 10 == 0) + f'<sentence id="{place}">\n')
        for word in words:
            instance = f'<instance id="{place}.t000" lemma="bank" pos="NOUN">bank</instance>\n'
            xml.append(instance if word == "bank" else f"<wf>{word}</wf>\n")
        xml.append("</sentence>\n" + "</text>\n" * (number % 10 == 9 or number == n - 1))
        keys.append(f"{place}.t000 {sense}\n")
    path.write_text("".join(xml) + "</corpus>\n")
    path.with_name(path.name.replace(".data.xml", ".gold.key.txt")).write_text("".join(keys))
    return path


def write_treebank(path, n=400):
    tags = {"we": "PRON", "see": "VERB", "the": "DET", ".": "PUNCT"}
    blocks = (
        "".join(
            f"{i}\t{word}\t{word}\t{tags.get(word, 'NOUN')}\t_\t_\t0\tdep\t_\t_\n"
            for i, word in enumerate(words, 1)
        )
        for _, words in labelled_sentences(n, 1)
    )
    path.write_text("\n".join(blocks))
    return path


def write_sheet(path):
    names = {SHORE: "shore", FIRM: "firm"}
    rows = (
        f"bank,{names[sense]},{' '.join(words)}\n" for sense, words in labelled_sentences(24, 2)
    )
    path.write_text("word,sense,sentence\n" + "".join(rows))
    return path
