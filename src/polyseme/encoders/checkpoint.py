"""A Hugging Face checkpoint on disk: its settings, its tokenizer, and its weights by name."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from polyseme.base.digests import digest_of_value, remembered_digest
from polyseme.base.errors import InputError, ModelError
from polyseme.encoders.subwords import Subwords
from polyseme.encoders.unigram import UnigramSubwords, is_plain_unigram
from polyseme.resources.hub import hub_folder

WEIGHTS_FILE = "model.safetensors"
_OTHER_WEIGHTS = ("pytorch_model.bin", "model.safetensors.index.json")
_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
_LONGEST_WINDOW = 512


@dataclass(frozen=True)
class Checkpoint:
    """`name` is a hub id at the commit `revision`, or else the folder's absolute path."""

    name: str
    revision: str | None
    folder: Path
    config: dict[str, Any]
    is_tuned: ClassVar[bool] = False

    @property
    def is_bert_family(self) -> bool:
        """Whether polyseme can assemble its graph without PyTorch."""
        return (
            self.config.get("model_type") in _BERT_FAMILY
            and self.config.get("hidden_act", "gelu") == "gelu"
            and self.config.get("position_embedding_type", "absolute") == "absolute"
            and not self.config.get("is_decoder")
            and (self.folder / WEIGHTS_FILE).is_file()
            and self.has_tokenizer
        )

    @property
    def has_tokenizer(self) -> bool:
        is_wordpiece = self.config.get("model_type") == "bert"
        return (self.folder / "tokenizer.json").is_file() or (
            is_wordpiece and (self.folder / "vocab.txt").is_file()
        )

    @property
    def first_position(self) -> int:
        """RoBERTa and its kin number their positions from after the padding id."""
        if self.config.get("model_type") in (*_BERT_FAMILY[1:], "mpnet"):
            return int(self.config.get("pad_token_id", 1)) + 1
        return 0

    @property
    def max_length(self) -> int:
        positions = self.config.get("max_position_embeddings") or self.config.get("n_positions")
        return min(int(positions or _LONGEST_WINDOW) - self.first_position, _LONGEST_WINDOW)

    @property
    def window(self) -> int:
        """How many subwords are read at once. A longer sentence is read in overlapping parts."""
        return self.max_length

    def identity(self) -> str:
        """A digest of the files' content, which stays the same when they are moved."""
        if self.revision:
            return self.revision
        files = sorted(path for path in self.folder.iterdir() if path.is_file())
        return digest_of_value([(path.name, remembered_digest(path)) for path in files])

    def usual_input(self, layer: str) -> NDArray[np.float32] | None:
        """The centre and the spread of each of a dense layer's inputs, if they were measured."""
        return None

    def input_range(self, layer: str) -> NDArray[np.float32] | None:
        """The minimum and maximum of each of a dense layer's inputs, if they were measured."""
        return None

    def tokenizer(self) -> Tokenizer:
        try:
            if (self.folder / "tokenizer.json").is_file():
                return Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

            options = self.folder / "tokenizer_config.json"
            lower = not options.is_file() or _read_json(options).get("do_lower_case", True)
            wordpiece = BertWordPieceTokenizer(str(self.folder / "vocab.txt"), lowercase=lower)
            return Tokenizer.from_str(wordpiece.to_str())
        except Exception as error:  # tokenizers raises nothing more specific.
            raise ModelError(f"{self.folder}: the tokenizer is damaged ({error}).") from error

    def subwords(self) -> Subwords:
        # The library is left to say what is wrong with a file.
        with suppress(Exception):
            content = (self.folder / "tokenizer.json").read_bytes()
            if b'"Unigram"' in content and is_plain_unigram(description := json.loads(content)):
                return UnigramSubwords(description)
        return Subwords(self.tokenizer())

    def weight(self, name: str) -> NDArray[np.float32]:
        """A tensor by its name in a bare encoder, whichever head the checkpoint was saved with."""
        import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.

        path = self.folder / WEIGHTS_FILE
        old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        spellings = [head + end for head in ("", "bert.", "roberta.") for end in (name, old_name)]
        try:
            # Opened for each tensor, so that the pages already read do not stay resident.
            with safe_open(path, "np") as weights:
                stored = set(weights.keys())
                for spelling in spellings:
                    if spelling in stored:
                        return np.asarray(weights.get_tensor(spelling), dtype=np.float32)
        except SafetensorError as error:
            raise ModelError(f"{path}: damaged ({error}). Download it again.") from error
        raise ModelError(f"{path}: there is no tensor '{name}', so this is not a whole encoder.")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise ModelError(
            f"{path.parent}: there is no {path.name}, so this is not a Hugging Face encoder."
        ) from None
    except (ValueError, TypeError) as error:
        raise ModelError(f"{path}: not a JSON object ({error}).") from error


def _hub_encoder(name: str, revision: str | None) -> Path:
    """Another program may have filled the cache, with other files that serve as well."""
    folder = hub_folder(name, ("config.json",), revision)
    serving = {"tokenizer.json": ("vocab.txt",), WEIGHTS_FILE: _OTHER_WEIGHTS}
    optional = [own for own, rest in serving.items() if any((folder / f).exists() for f in rest)]
    hub_folder(name, ("config.json", *serving), folder.name, optional)
    if not (folder / "tokenizer.json").is_file():
        # Without the second, a cased vocabulary would be read in lower case.
        hub_folder(name, ("config.json", "vocab.txt", "tokenizer_config.json"), folder.name)
    return folder


def open_checkpoint(name: str, revision: str | None = None) -> Checkpoint:
    """Find an encoder by folder or hub id, downloading it if need be."""
    folder = Path(name).expanduser()
    if revision is None and folder.is_dir():
        name = str(folder.resolve())
    else:
        folder = _hub_encoder(name, revision)
        name, revision = name.partition("@")[0], folder.name
    config = _read_json(folder / "config.json")
    if "model_type" not in config:
        kind = "an ELMoForManyLangs folder" if "config_path" in config else "this kind of folder"
        raise ModelError(f"{name}: config.json has no model_type; {kind} is not supported.")
    return Checkpoint(name, revision, folder, config)


def resolve_layers(layers: tuple[int, ...] | None, depth: int, name: str) -> tuple[int, ...]:
    """Layer numbers from 0 to `depth`, in order."""
    if layers is None:
        return tuple(range(max(depth - 3, 1), depth + 1))
    if not layers or any(not -depth - 1 <= layer <= depth for layer in layers):
        raise InputError(f"{name} has layers 0 to {depth}; you asked for {list(layers)}.")
    return tuple(sorted({layer % (depth + 1) for layer in layers}))
