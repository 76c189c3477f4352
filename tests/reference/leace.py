"""Writes expected/leace.json: what concept-erasure makes of seeded samples."""

import json
from pathlib import Path

import torch
from concept_erasure import LeaceEraser

EXPECTED = Path(__file__).parent.parent / "expected" / "leace.json"


def case(count: int, width: int) -> dict[str, object]:
    classes = (torch.arange(count) % 3 == 0).long()
    spectrum = 0.5 ** torch.arange(width, dtype=torch.float64)
    mixing = spectrum[:, None] * torch.randn(width, width, dtype=torch.float64)
    samples = torch.randn(count, width, dtype=torch.float64) @ mixing
    samples = (samples + classes[:, None] * torch.randn(width) + 2).round(decimals=3)
    erased = LeaceEraser.fit(samples, classes)(samples).round(decimals=8)
    return {"samples": samples.tolist(), "classes": classes.tolist(), "erased": erased.tolist()}


if __name__ == "__main__":
    torch.manual_seed(0)
    EXPECTED.write_text(json.dumps([case(40, 6), case(9, 12)]) + "\n")
