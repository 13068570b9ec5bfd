"""A BERT-family checkpoint as a PyTorch module, from the weights that polyseme reads itself."""

from typing import Any

import torch
import transformers

from polyseme.encoders.checkpoint import Checkpoint


def bert_module(checkpoint: Checkpoint, depth: int) -> Any:
    """The embeddings and the first `depth` layers, in fp32."""
    config = transformers.AutoConfig.for_model(**checkpoint.config)
    config.num_hidden_layers = depth
    with torch.device("meta"):
        outline = transformers.AutoModel.from_config(config, add_pooling_layer=False)
    weights = {name: torch.from_numpy(checkpoint.weight(name)) for name in outline.state_dict()}
    transformers.logging.disable_progress_bar()
    return type(outline).from_pretrained(
        None, config=config, state_dict=weights, add_pooling_layer=False
    )
