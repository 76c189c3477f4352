"""Writes expected/minilm.json: sentence vectors as sentence-transformers pools them, from transformers."""

import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

EXPECTED = Path(__file__).parent.parent / "expected" / "minilm.json"
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
SENTENCES = [
    "Yes",
    "She studied chemistry in Lyon, and returned to Dakar in 1987.",
    "Estudió química en Lyon y regresó a Dakar en 1987.",
    "Die Ärztin eröffnete „ihre“ Praxis in  Görlitz.",
    "Она изучала химию в Лионе.",
    "היא למדה כימיה בליון.",
    "她在里昂学习化学。🙂",
    "A sentence that runs past the limit of 128 tokens, " * 14,
]


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModel.from_pretrained(MODEL, revision=REVISION)
    vectors = []
    for sentence in SENTENCES:
        with torch.no_grad():
            inputs = tokenizer(sentence.strip(), truncation=True, max_length=128, return_tensors="pt")
            mean = model(**inputs).last_hidden_state[0].mean(0)
        vectors.append([round(value, 4) for value in (mean / mean.norm()).tolist()])
    EXPECTED.write_text(json.dumps({"sentences": SENTENCES, "vectors": vectors}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
