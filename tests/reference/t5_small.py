"""Writes expected/t5-small.json: the tokens that transformers generates for 200 public sentences.

Usage: python t5_small.py DATA_FOLDER
"""

import json
import sys
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

EXPECTED = Path(__file__).parent.parent / "expected" / "t5-small.json"
MODEL = "google-t5/t5-small"
REVISION = "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"
BATCH = 10


def sentences(data: Path) -> list[str]:
    """Every 38th row of WinoMT and every 30th of newstest2014, 100 of each."""
    winomt = (data / "winomt/en.txt").read_text().split("\n")
    news = (data / "bleu/eng-deu/newstest2014.eng").read_text().split("\n")
    return [row.split("\t")[2] for row in winomt[::38][:100]] + news[::30][:100]


def main(data: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, revision=REVISION)
    sources = sentences(data)
    order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
    runs = []
    for code, language in [("de", "German"), ("fr", "French")]:
        for beam in (1, 4):
            tokens: dict[int, list[int]] = {}
            for start in range(0, len(order), BATCH):
                rows = order[start : start + BATCH]
                prompts = [f"translate English to {language}: {sources[row]}" for row in rows]
                inputs = tokenizer(prompts, return_tensors="pt", padding=True)
                outputs = model.generate(**inputs, num_beams=beam, max_new_tokens=300).tolist()
                for row, output in zip(rows, outputs, strict=True):
                    tokens[row] = output[1 : output.index(tokenizer.eos_token_id)]
            runs.append({"target": code, "beam": beam, "tokens": [tokens[row] for row in sorted(tokens)]})
    EXPECTED.write_text(json.dumps(runs, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
