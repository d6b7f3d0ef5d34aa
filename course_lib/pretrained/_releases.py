"""The published models that can be loaded by name, and the files of a model's folder."""

from dataclasses import dataclass

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Release:
    """One revision of a model, with the size and the SHA-256 digest of its weights."""

    revision: str
    megabytes: int
    sha256: str


DEFAULT = "distilbert/distilgpt2"
RELEASES = {
    DEFAULT: Release(
        "2290a62682d06624634c1f46a6ad5be0f47f38aa",
        353,
        "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
    ),
    "openai-community/gpt2": Release(
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        548,
        "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707",
    ),
}
