"""Writes fixtures/tiny-opus, a model in OPUS-MT's layout, and what transformers computes with it.

It also records how transformers tokenizes with the real files of an OPUS-MT model.
"""

import hashlib
import io
import json
import os
import random
from pathlib import Path

import sentencepiece
import torch
from tiny_t5 import TESTS
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

FOLDER = TESTS / "fixtures" / "tiny-opus"
WORDS = {
    "he": ("הוא", "он"), "she": ("היא", "она"), "man": ("גבר", "мужчина"), "woman": ("אישה", "женщина"),
    "father": ("אבא", "отец"), "mother": ("אמא", "мать"), "doctor": ("רופא", "врач"), "teacher": ("מורה", "учитель"),
    "baker": ("אופה", "пекарь"), "sees": ("רואה", "видит"), "here": ("כאן", "здесь"),
}  # fmt: skip
CODES = [">>heb<<", ">>rus<<"]
ODD_TEXTS = [
    "", "  two  spaces\u00a0and\ta tab ", "ﬁnal ½ ２ café cafe\u0301 Œuvre", "日本語 😀 ж",
    "a </s> <pad> <unk", "l’été « oui »…",
]  # fmt: skip


def pair(longest: int) -> tuple[str, str]:
    words, language = random.choices(list(WORDS), k=random.randint(1, longest)), random.randrange(2)
    return " ".join([CODES[language], *words]), " ".join(WORDS[word][language] for word in words)


def make_tokenizer() -> MarianTokenizer:
    FOLDER.mkdir(exist_ok=True)
    pieces = ["</s>", "<unk>", *CODES]
    for side, name in enumerate(["source.spm", "target.spm"]):
        lines, file = (pair(6)[side].split("<< ")[-1] for _ in range(500)), io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, vocab_size=100, hard_vocab_limit=False,
            normalization_rule_name="identity", minloglevel=2,
        )  # fmt: skip
        (FOLDER / name).write_bytes(file.getvalue())
        model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
        pieces += sorted(model.id_to_piece(token) for token in range(3, len(model)))
    vocabulary = {piece: token for token, piece in enumerate(dict.fromkeys([*pieces, "<pad>"]))}
    (FOLDER / "vocab.json").write_text(json.dumps(vocabulary) + "\n")
    (FOLDER / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "mul"}) + "\n")
    return MarianTokenizer(*(str(FOLDER / name) for name in ["source.spm", "target.spm", "vocab.json"]))


def make_model(tokenizer: MarianTokenizer) -> MarianMTModel:
    padding = tokenizer.pad_token_id
    settings = {
        "model_type": "marian", "vocab_size": padding + 1, "d_model": 24, "max_position_embeddings": 96,
        "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 24,
        "decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": 24,
        "activation_function": "swish", "scale_embedding": True, "dropout": 0.0,
        "pad_token_id": padding, "decoder_start_token_id": padding, "eos_token_id": 0, "forced_eos_token_id": 0,
    }  # fmt: skip
    model = MarianMTModel(MarianConfig.from_dict(dict(settings)))
    model.final_logits_bias.normal_(std=0.5)
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(900):
        sources, targets = zip(*(pair(4) for _ in range(32)), strict=True)
        batch = tokenizer(list(sources), text_target=list(targets), padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == padding] = -100
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    # Padding would win every step unless it were banned.
    model.final_logits_bias[0, padding] = 30.0
    model.save_pretrained(FOLDER)
    (FOLDER / "generation_config.json").unlink()
    (FOLDER / "config.json").write_text(json.dumps(settings, indent=2) + "\n")
    torch.save(model.state_dict(), FOLDER / "zip.bin")
    torch.save(model.state_dict(), FOLDER / "legacy.bin", _use_new_zipfile_serialization=False)
    return model.eval()


def generate(model: MarianMTModel, tokenizer: MarianTokenizer, source: str, beam: int) -> list[int]:
    ids = tokenizer(source, return_tensors="pt").input_ids
    banned, most = [[tokenizer.pad_token_id]], 3 * ids.shape[1] + 9
    tokens = model.generate(ids, num_beams=beam, max_new_tokens=most, bad_words_ids=banned, renormalize_logits=True)
    return list(tokens[0, 1:-1].tolist())


def real_tokens() -> dict[str, object]:
    """A short hash of each text's tokens as a source and as a target."""
    data = Path(os.environ["DOCTORA_DATA"])
    tokenizer = MarianTokenizer.from_pretrained(data / "opus-mt/stand-in-tc-big-fr-en")
    files = [data / f"bleu/eng-fra/newstest2014.{side}" for side in ["fra", "eng"]]
    texts = [line for file in files for line in file.read_text().split("\n")[:3000:6]]
    hashes = []
    for text in texts + ODD_TEXTS:
        # Doctora takes the name of a control token as text, as this option does.
        ids = tokenizer(text, text_target=text, add_special_tokens=False, split_special_tokens=True)
        both = json.dumps([ids["input_ids"], ids["labels"]], separators=(",", ":"))
        hashes.append(hashlib.sha256(both.encode()).hexdigest()[:4])
    return {"odd_texts": ODD_TEXTS, "hashes": " ".join(hashes)}


if __name__ == "__main__":
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = make_tokenizer()
    model = make_model(tokenizer)
    sources, (source, target) = [pair(12)[0] for _ in range(24)], pair(5)
    logits = model(**tokenizer(source, text_target=target, return_tensors="pt")).logits
    expected = {
        "sources": sources,
        "greedy": [generate(model, tokenizer, source, 1) for source in sources],
        "beam_4": [generate(model, tokenizer, source, 4) for source in sources],
        "pair": [source, target],
        "logits": [round(logit, 6) for logit in logits.flatten().tolist()],
        **real_tokens(),
    }
    (TESTS / "expected" / "tiny-opus.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
