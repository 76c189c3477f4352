"""Writes expected/gradients.json: PyTorch's losses and gradients for the tiny models."""

import json

import torch
from tiny_t5 import PREFIX, TESTS, batch, make_tokenizer
from transformers import AutoModelForSeq2SeqLM

# Wrong translations of unequal lengths, so that gradients are large and padding matters.
PAIRS = [
    ["she sees the doctor", "der Bäcker hilft"],
    ["he", "sie ist hier und der Mann ist hier"],
    ["the nurse helps the teacher and the baker is here", "Mutter"],
    ["the woman is here", "er sieht der Vater"],
    ["father and mother", "Lehrer und"],
]


def run(name: str, prefix: str) -> dict[str, object]:
    model = AutoModelForSeq2SeqLM.from_pretrained(TESTS / "fixtures" / name).eval()
    weights = {key: value for key, value in model.named_parameters() if "embed_positions" not in key}
    if name == "tiny-marian":
        weights["final_logits_bias"] = model.final_logits_bias.requires_grad_()
        model.model.shared.padding_idx = None
        for stack in (model.model.encoder, model.model.decoder):
            stack.embed_tokens.padding_idx = None
    if name == "tiny-t5-gated":
        # Doctora ties all three tables or none.
        del weights["shared.weight"]
        for side in ("encoder", "decoder"):
            table = torch.nn.Embedding.from_pretrained(model.shared.weight.detach().clone(), freeze=False)
            getattr(model, side).embed_tokens = table
            weights[f"{side}.embed_tokens.weight"] = table.weight

    tokenizer = make_tokenizer()
    sources = batch(tokenizer, [prefix + source for source, _ in PAIRS], 0)
    targets = batch(tokenizer, [target for _, target in PAIRS], -100)
    optimizer = torch.optim.Adam(weights.values(), lr=1e-3, betas=(0.9, 0.98))
    losses: list[float] = []
    gradients = {}
    for step in range(3):
        optimizer.zero_grad()
        logits = model(input_ids=sources, attention_mask=sources != 0, labels=targets).logits
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), label_smoothing=0.1)
        loss.backward()
        losses.append(loss.item())
        if step == 0:
            for key, weight in weights.items():
                flat = weight.grad.flatten()
                gradients[key] = [flat.norm().item(), (flat @ torch.arange(len(flat)).sin()).item()]
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
    return {"pairs": PAIRS, "losses": losses, "gradients": gradients}


if __name__ == "__main__":
    prefixes = {"tiny-t5": PREFIX, "tiny-t5-gated": PREFIX, "tiny-marian": ""}
    cases = {name: run(name, prefix) for name, prefix in prefixes.items()}
    (TESTS / "expected" / "gradients.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
