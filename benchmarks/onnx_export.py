"""t5-small for ONNX Runtime, in int8: an encoder that also gives the cross-attention keys and values,
and a decoder that takes one token with its cache."""

from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor
from torch.nn import Module
from transformers import T5ForConditionalGeneration
from workload import MODEL

LAYERS, HEADS, HEAD_WIDTH = 6, 8, 64
MAX_TARGET = 128
CROSS = [f"cross_{index}" for index in range(2 * LAYERS)]
PAST = [f"past_{index}" for index in range(2 * LAYERS)]
PRESENT = [f"present_{index}" for index in range(2 * LAYERS)]


def by_head(states: Tensor) -> Tensor:
    return states.reshape(-1, HEADS, HEAD_WIDTH).transpose(0, 1)


def attend(attention: Module, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    scores = by_head(attention.q(states)) @ keys.transpose(1, 2)
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return attention.o((weights @ values).transpose(0, 1).reshape(-1, HEADS * HEAD_WIDTH))


class Graph(Module):  # type: ignore[misc]
    def __init__(self, model: Module) -> None:
        super().__init__()
        self.model = model
        self.encoder_bias, self.decoder_bias = (
            stack.block[0].layer[0].SelfAttention.compute_bias(MAX_TARGET, MAX_TARGET)[0].detach()
            for stack in [model.encoder, model.decoder]
        )


class Encoder(Graph):
    def forward(self, tokens: Tensor) -> list[Tensor]:
        states, bias = self.model.shared(tokens), self.encoder_bias[:, : tokens.shape[0], : tokens.shape[0]]
        for block in self.model.encoder.block:
            own, feed_forward = block.layer
            normal, attention = own.layer_norm(states), own.SelfAttention
            keys, values = by_head(attention.k(normal)), by_head(attention.v(normal))
            states = feed_forward(states + attend(attention, normal, keys, values, bias))
        states = self.model.encoder.final_layer_norm(states)
        crosses = [block.layer[1].EncDecAttention for block in self.model.decoder.block]
        return [by_head(projection(states)) for cross in crosses for projection in [cross.k, cross.v]]


class Decoder(Graph):
    def forward(self, token: Tensor, *memory: Tensor) -> list[Tensor]:
        cross, past, present = memory[: 2 * LAYERS], memory[2 * LAYERS :], []
        position = past[0].shape[1]
        states, bias = self.model.shared(token), self.decoder_bias[:, position : position + 1, : position + 1]
        for index, block in enumerate(self.model.decoder.block):
            own, source, feed_forward = block.layer
            normal, attention = own.layer_norm(states), own.SelfAttention
            keys = torch.cat([past[2 * index], by_head(attention.k(normal))], 1)
            values = torch.cat([past[2 * index + 1], by_head(attention.v(normal))], 1)
            present += [keys, values]
            states = states + attend(attention, normal, keys, values, bias)
            normal = source.layer_norm(states)
            states = feed_forward(states + attend(source.EncDecAttention, normal, *cross[2 * index : 2 * index + 2]))
        return [self.model.lm_head(self.model.decoder.final_layer_norm(states)).argmax(-1), *present]


def export(folder: Path) -> None:
    model = T5ForConditionalGeneration.from_pretrained(MODEL).eval()
    # A copy of its own lets the output table be quantized as a matrix product.
    model.lm_head.weight = torch.nn.Parameter(model.shared.weight.detach() * model.config.d_model**-0.5)
    tokens = torch.tensor([5, 6, 7])
    memory = [torch.zeros(HEADS, length, HEAD_WIDTH) for length in [3] * len(CROSS) + [2] * len(PAST)]
    axes = {"tokens": {0: "source"}} | {name: {1: name.split("_")[0]} for name in CROSS + PAST + PRESENT}
    for name, graph, arguments, inputs, outputs in [
        ("encoder", Encoder(model), [tokens], ["tokens"], CROSS),
        ("decoder", Decoder(model), [tokens[:1], *memory], ["token", *CROSS, *PAST], ["next", *PRESENT]),
    ]:
        floats = folder / "floats.onnx"
        used = {key: axis for key, axis in axes.items() if key in inputs + outputs}
        torch.onnx.export(
            graph, tuple(arguments), floats, input_names=inputs, output_names=outputs, dynamic_axes=used, dynamo=False
        )
        quantize_dynamic(floats, folder / f"{name}.onnx", weight_type=QuantType.QInt8, per_channel=True)
        floats.unlink()
