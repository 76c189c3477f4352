"""The model and the sentences that the translation benchmarks share."""

import os
from pathlib import Path

MODEL = "google-t5/t5-small"
PREFIX = "translate English to German: "
CACHE = Path(os.environ.get("DOCTORA_CACHE", Path.home() / ".cache/doctora")) / "benchmarks"


def data_lines(name: str, count: int) -> list[str]:
    """Evenly spaced lines of a public data set, which `doctora evaluate` downloads."""
    folders = [Path(os.environ.get("DOCTORA_DATA", ".")), CACHE.parent / "data"]
    path = next((folder / name for folder in folders if (folder / name).exists()), None)
    if path is None:
        raise SystemExit(f"{name} is missing; run `doctora evaluate --model en-de --sample 10` first")
    lines = path.read_text().rstrip("\n").split("\n")
    return lines[:: max(1, len(lines) // count)][:count]


def winomt_sentences(count: int) -> list[str]:
    return [row.split("\t")[2] for row in data_lines("winomt/en.txt", count)]
