"""Run any Hugging Face encoder on PyTorch, in fp32."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.devices import torch_device
from polyseme.base.errors import ModelError, missing_extra
from polyseme.base.locations import is_offline
from polyseme.encoders import Vectors
from polyseme.encoders.checkpoint import Checkpoint, resolve_layers
from polyseme.encoders.subwords import Subwords

if TYPE_CHECKING:
    from scipy import sparse


class TorchNetwork:
    precision = "fp32"
    workers = 1
    batch_blocks = 1

    def __init__(
        self, checkpoint: Checkpoint, layers: tuple[int, ...] | None, threads: int, device: str
    ) -> None:
        self._device = torch_device(device) if device != "cpu" else device
        try:
            import torch
            import transformers
        except ImportError:
            purpose = f"The encoder '{checkpoint.name}' ({checkpoint.config['model_type']})"
            raise missing_extra("torch", purpose) from None
        torch.set_num_threads(threads)
        options: dict[str, Any] = {
            "revision": checkpoint.revision,
            "local_files_only": is_offline(),
            "trust_remote_code": False,
        }
        try:
            if checkpoint.is_tuned:
                from polyseme.encoders.torch_bert import bert_module

                model = bert_module(checkpoint, max(layers or ()))
            else:
                model = transformers.AutoModel.from_pretrained(checkpoint.name, **options)
            if checkpoint.has_tokenizer:
                self.subwords = checkpoint.subwords()
            else:
                tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.name, **options)
                self.subwords = Subwords(tokenizer.backend_tokenizer)
        except (OSError, ValueError, AttributeError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            raise ModelError(f"Cannot load the encoder '{checkpoint.name}': {cause}") from error
        config = model.config
        if getattr(config, "is_encoder_decoder", False):
            model = model.get_encoder()
        self._model = model.float().eval().to(self._device)
        self.layers = resolve_layers(layers, config.num_hidden_layers, checkpoint.name)
        self.dim = int(config.hidden_size)
        self.batch_subwords = 512 if device == "cpu" else 16384
        recipe = repr(("torch", checkpoint.identity(), self.layers))
        self.fingerprint = hashlib.sha256(recipe.encode()).hexdigest()[:24]

    def _hidden_states(self, ids: NDArray[np.int64]) -> Any:
        import torch

        inputs = torch.from_numpy(ids).to(self._device)
        return self._model(
            input_ids=inputs, attention_mask=torch.ones_like(inputs), output_hidden_states=True
        ).hidden_states

    def job(
        self, blocks: Sequence[NDArray[np.int64]], kept: NDArray[np.int64]
    ) -> Callable[[], Vectors]:
        (ids,) = blocks
        return partial(self._mean_states, ids, kept)

    def _mean_states(self, ids: NDArray[np.int64], kept: NDArray[np.int64]) -> Vectors:
        import torch

        with torch.inference_mode():
            states = self._hidden_states(ids)
            mean = torch.stack([states[layer] for layer in self.layers]).mean(0)
            vectors: Vectors = mean.flatten(0, 1).cpu().numpy()[kept]
            return vectors

    def directions(
        self, ids: NDArray[np.int64], shares: "sparse.csr_array", groups: Sequence[tuple[int, ...]]
    ) -> NDArray[np.float16]:
        """Pools and rounds on the device, so that only what is wanted crosses to the host."""
        import torch
        from torch.nn.functional import embedding_bag, normalize

        subwords, starts, weights = (
            torch.from_numpy(part).to(self._device)
            for part in (shares.indices, shares.indptr[:-1], shares.data)
        )
        with torch.inference_mode():
            states = self._hidden_states(ids)
            sums = (reduce(torch.add, (states[i] for i in group)).flatten(0, 1) for group in groups)
            pooled = [
                embedding_bag(subwords, total, starts, mode="sum", per_sample_weights=weights)
                for total in sums
            ]
            return normalize(torch.stack(pooled), dim=2).half().cpu().numpy()
