"""Training speed beside PyTorch: the same weights, batches, loss and optimiser, in turns.

python benchmarks/training.py models/recipes/tatoeba-en-es.toml
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM

IGNORED = -100
WARM_UP_STEPS = 2


class Step(NamedTuple):
    seconds: float
    tokens: int
    loss: float


def run_doctora(options: argparse.Namespace, folder: Path) -> list[Step]:
    command = [options.doctora, "train", options.recipe, "--benchmark", str(options.steps)]
    output = subprocess.check_output([*command, "--out", str(folder), "--device", options.device])
    return [Step(**step) for step in json.loads(output)]


def add_adapters(model: torch.nn.Module, rank: int) -> None:
    model.requires_grad_(False)
    for name, layer in list(model.named_modules()):
        if isinstance(layer, torch.nn.Linear) and name != "lm_head":
            down = torch.nn.Linear(layer.in_features, rank, bias=False)
            up = torch.nn.Linear(rank, layer.out_features, bias=False)
            torch.nn.init.zeros_(up.weight)
            layer.adapter = torch.nn.Sequential(down, up)
            layer.register_forward_hook(lambda layer, inputs, output: output + layer.adapter(*inputs))


def padded(rows: list[list[int]], value: int) -> torch.Tensor:
    length = max(map(len, rows))
    return torch.tensor([row + [value] * (length - len(row)) for row in rows])


def run_pytorch(folder: Path, device: str) -> list[Step]:
    work = json.loads((folder / "work.json").read_text())
    training = work["training"]
    config = json.loads((folder / "config.json").read_text())
    keys = ["dropout_rate"] if config["model_type"] == "t5" else ["dropout", "attention_dropout"]
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, **dict.fromkeys(keys, training["dropout"]))
    if training["rank"]:
        add_adapters(model, training["rank"])
    model.to(device).train()
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(trained, lr=1e-4, betas=(0.9, 0.98), fused=True)

    steps = []
    for batch in work["batches"]:
        started = time.perf_counter()
        sources = padded([source for source, _ in batch], IGNORED).to(device)
        targets = padded([target for _, target in batch], IGNORED).to(device)
        logits = model(
            input_ids=sources.clamp(min=0),
            attention_mask=sources != IGNORED,
            decoder_input_ids=model.prepare_decoder_input_ids_from_labels(targets),
            use_cache=False,
        ).logits
        smoothing = training["label_smoothing"]
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), label_smoothing=smoothing)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, training["clip"] or float("inf"))
        optimiser.step()
        optimiser.zero_grad()
        value = loss.item()
        steps.append(Step(time.perf_counter() - started, int((targets != IGNORED).sum()), value))
    return steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("--doctora", default="doctora", help="the binary")
    parser.add_argument("--device", default="cpu", help="Doctora's; PyTorch takes CUDA for any but cpu")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    timed: dict[str, list[Step]] = {"Doctora": [], "PyTorch": []}
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            timed["Doctora"] += run_doctora(options, Path(folder))[WARM_UP_STEPS:]
            timed["PyTorch"] += run_pytorch(Path(folder), "cpu" if options.device == "cpu" else "cuda")[WARM_UP_STEPS:]

    speeds = {name: sum(s.tokens for s in steps) / sum(s.seconds for s in steps) for name, steps in timed.items()}
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    for name, steps in timed.items():
        ratio = speeds[name] / speeds["PyTorch"]
        print(f"{name}: {speeds[name]:.0f} target tokens/s, {ratio:.2f} times PyTorch, last loss {steps[-1].loss:.3f}")


if __name__ == "__main__":
    main()
