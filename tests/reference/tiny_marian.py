"""Writes fixtures/tiny-marian, and what transformers generates with it."""

import json
import random

import torch
from tiny_t5 import TESTS, generations, make_tokenizer, save, train
from transformers import MarianConfig, MarianMTModel

if __name__ == "__main__":
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = make_tokenizer()
    settings = {
        "model_type": "marian", "vocab_size": tokenizer.get_vocab_size(), "d_model": 32,
        "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 40,
        "decoder_layers": 2, "decoder_attention_heads": 4, "decoder_ffn_dim": 24,
        "activation_function": "swish", "scale_embedding": True, "dropout": 0.0,
        "pad_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": 1, "forced_eos_token_id": None,
    }  # fmt: skip
    model = MarianMTModel(MarianConfig.from_dict(dict(settings)))
    model.final_logits_bias.normal_(std=0.5)
    train(model, tokenizer, prefix="")
    save(model, tokenizer, settings, "tiny-marian")
    expected = {"tiny-marian": generations(model, tokenizer, prefix="")}
    (TESTS / "expected" / "tiny-marian.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
