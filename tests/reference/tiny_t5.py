"""Writes fixtures/tiny-t5 and fixtures/tiny-t5-gated, and what transformers generates with them.

Each is trained for a moment to replace words one by one, so that its outputs vary and end.
"""

import json
import random
import string
from collections.abc import Mapping
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedModel, T5Config, T5ForConditionalGeneration

TESTS = Path(__file__).parent.parent
PREFIX = "translate: "
WORDS = {
    "he": "er", "she": "sie", "man": "Mann", "woman": "Frau", "father": "Vater", "mother": "Mutter",
    "the": "der", "doctor": "Arzt", "nurse": "Krankenschwester", "teacher": "Lehrer", "baker": "Bäcker",
    "sees": "sieht", "helps": "hilft", "and": "und", "is": "ist", "here": "hier",
}  # fmt: skip


def make_tokenizer() -> Tokenizer:
    special = ["<pad>", "</s>", "<unk>"]
    words = [f"▁{word}" for word in [PREFIX.strip(), *WORDS, *WORDS.values()]]
    pieces = [(piece, -1.0) for piece in special + words]
    letters = [(letter, -5.0) for letter in "▁." + string.ascii_lowercase]
    tokenizer = Tokenizer(models.Unigram(pieces + letters, unk_id=2))
    tokenizer.add_special_tokens(special)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    return tokenizer


def sentence(longest: int) -> list[str]:
    return random.choices(list(WORDS), k=random.randint(1, longest))


def batch(tokenizer: Tokenizer, texts: list[str], padding: int) -> torch.Tensor:
    rows = [torch.tensor(tokenizer.encode(text).ids) for text in texts]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)


def train(model: PreTrainedModel, tokenizer: Tokenizer, prefix: str) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(700):
        sentences = [sentence(6) for _ in range(32)]
        sources = batch(tokenizer, [prefix + " ".join(words) for words in sentences], 0)
        targets = batch(tokenizer, [" ".join(WORDS[word] for word in words) for words in sentences], -100)
        optimizer.zero_grad()
        model(input_ids=sources, attention_mask=sources != 0, labels=targets).loss.backward()
        optimizer.step()


def save(model: PreTrainedModel, tokenizer: Tokenizer, settings: Mapping[str, object], name: str) -> None:
    folder = TESTS / "fixtures" / name
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def generations(model: PreTrainedModel, tokenizer: Tokenizer, prefix: str) -> dict[str, object]:
    # Longer than in training, so that the model hesitates and beam search has choices to make.
    sources = [" ".join(sentence(20)) for _ in range(24)]
    expected: dict[str, object] = {"sources": sources}
    for key, beam in [("greedy", 1), ("beam_4", 4)]:
        outputs = []
        for source in sources:
            ids = batch(tokenizer, [prefix + source], 0)
            tokens = model.generate(ids, num_beams=beam, max_new_tokens=3 * ids.shape[1] + 8)[0].tolist()
            outputs.append([token for token in tokens[1:] if token != 1])
        expected[key] = outputs
    return expected


def make(name: str, gated: bool) -> dict[str, object]:
    tokenizer = make_tokenizer()
    settings = {
        "model_type": "t5",
        "vocab_size": tokenizer.get_vocab_size() + 3,
        "d_model": 32, "d_kv": 12, "d_ff": 40, "num_heads": 2, "num_layers": 2, "num_decoder_layers": 2,
        "relative_attention_num_buckets": 8, "relative_attention_max_distance": 12,
        "dropout_rate": 0.0, "decoder_start_token_id": 0,
        "feed_forward_proj": "gated-gelu" if gated else "relu",
        "tie_word_embeddings": not gated,
        "task_specific_params": {"translation_en_to_de": {"prefix": PREFIX}},
    }  # fmt: skip
    model = T5ForConditionalGeneration(T5Config.from_dict(dict(settings)))
    if gated:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) * 0.1)
    train(model, tokenizer, PREFIX)
    save(model, tokenizer, settings, name)
    return generations(model, tokenizer, PREFIX)


if __name__ == "__main__":
    random.seed(0)
    torch.manual_seed(0)
    cases = {"tiny-t5": make("tiny-t5", gated=False), "tiny-t5-gated": make("tiny-t5-gated", gated=True)}
    (TESTS / "expected" / "tiny-t5.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
