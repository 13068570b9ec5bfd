"""The map step of training, on a cluster. The sum is taken where the command was given."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from polyseme.disambiguator.encoding import open_encoder
from polyseme.distributed.cluster import Cluster
from polyseme.encoders import Encoder
from polyseme.encoders.cache import CachedEncoder
from polyseme.sparse.coder import SparseCoder
from polyseme.training.sources import Coded, Shard, TrainingSource, code_shard


def code_on(
    cluster: Cluster, sources: Sequence[TrainingSource], encoder: Encoder, coder: SparseCoder | None
) -> Iterator[Coded]:
    """Encode and code the shards, in order, so that the sums are exactly a single machine's."""
    settings = encoder.settings
    atoms = (coder.atoms, coder.penalty) if coder else None

    def start_worker() -> Callable[[Shard], Coded]:
        threads, device = cluster.threads, cluster.device
        own_encoder = CachedEncoder(open_encoder(settings, threads=threads, device=device))
        own_coder = SparseCoder(*atoms, threads=threads, device=device) if atoms else None
        return partial(code_shard, encoder=own_encoder, coder=own_coder)

    return cluster.map([source.shards for source in sources], start_worker, in_order=True)
