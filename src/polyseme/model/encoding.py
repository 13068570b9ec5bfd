"""Open whichever kind of encoder the settings name."""

from polyseme.encoders import Encoder, EncoderSettings
from polyseme.encoders.transformer import TransformerEncoder


def open_encoder(
    settings: EncoderSettings, *, threads: int | None = None, device: str = "cpu"
) -> Encoder:
    return TransformerEncoder(settings, threads=threads, device=device)
