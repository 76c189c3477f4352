"""Native translation beside CTranslate2 and transformers: t5-small, English to German, in turns.

Every engine is a process that loads its model and then answers lines. The clock starts once a peer
has imported its libraries, and for Doctora at the start of its process.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from workload import CACHE, MODEL, PREFIX, data_lines, winomt_sentences

ENGINES = ["Doctora int8", "CTranslate2 int8", "CTranslate2 f32", "transformers f32"]
REFERENCE = "CTranslate2 int8"
BATCH = 32
# By beam size, the fastest of 16, 32, 64 and 128.
CTRANSLATE2_BATCH = {1: 128, 4: 32}
CORES = len(os.sched_getaffinity(0))

Translate = Callable[[list[str]], list[str]]


def ctranslate2_engine(precision: str, beam: int, is_batch: bool) -> Translate:
    # Only its converters need these, and they would count as its memory.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    import ctranslate2
    from tokenizers import Tokenizer

    print(flush=True)
    folder = CACHE / f"ctranslate2-{precision}"
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # Its fastest settings for each kind of work.
    workers, threads = (CORES, 1) if is_batch else (1, CORES)
    translator = ctranslate2.Translator(str(folder), inter_threads=workers, intra_threads=threads)

    def translate(lines: list[str]) -> list[str]:
        sources = [tokenizer.encode(PREFIX + line).tokens for line in lines]
        results = translator.translate_batch(sources, beam_size=beam, max_batch_size=CTRANSLATE2_BATCH[beam])
        return [tokenizer.decode([tokenizer.token_to_id(t) for t in result.hypotheses[0]]) for result in results]

    return translate


def transformers_engine(beam: int) -> Translate:
    from transformers import AutoTokenizer, T5ForConditionalGeneration

    print(flush=True)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, local_files_only=True)
    model = T5ForConditionalGeneration.from_pretrained(MODEL, local_files_only=True)

    def translate(lines: list[str]) -> list[str]:
        done: dict[str, str] = {}
        by_length = sorted(lines, key=len)
        for start in range(0, len(lines), BATCH):
            batch = by_length[start : start + BATCH]
            inputs = tokenizer([PREFIX + line for line in batch], padding=True, return_tensors="pt")
            tokens = model.generate(**inputs, num_beams=beam, max_new_tokens=256)
            done.update(zip(batch, tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True))
        return [done[line] for line in lines]

    return translate


def serve_peer(engine: str, beam: int, is_batch: bool) -> None:
    if engine.startswith("CTranslate2"):
        translate = ctranslate2_engine(engine.split()[1], beam, is_batch)
    else:
        translate = transformers_engine(beam)
    batches = [sys.stdin.read().splitlines()] if is_batch else ([line.strip()] for line in sys.stdin)
    for batch in batches:
        print(*translate(batch), sep="\n", flush=True)


def convert_for_ctranslate2() -> None:
    for precision, quantization in [("int8", "int8"), ("f32", "float32")]:
        folder = CACHE / f"ctranslate2-{precision}"
        if not folder.exists():
            converter = Path(sys.executable).with_name("ct2-transformers-converter")
            flags = ["--model", MODEL, "--quantization", quantization, "--copy_files", "tokenizer.json"]
            subprocess.run([converter, *flags, "--output_dir", folder], check=True)


class Engine:
    def __init__(self, name: str, doctora: str, beam: int, is_batch: bool) -> None:
        is_doctora = name.startswith("Doctora")
        own = [doctora, "translate", "--model", "en-de", "--unguarded", "--device", "cpu", "--beam", str(beam)]
        peer = [sys.executable, __file__, "--peer", json.dumps([name, beam, is_batch])]
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            own if is_doctora else peer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.input, self.output = cast(IO[str], self.process.stdin), cast(IO[str], self.process.stdout)
        if not is_doctora:
            self.output.readline()
            self.started = time.perf_counter()

    def answer(self, line: str) -> float:
        started = time.perf_counter()
        print(line, file=self.input, flush=True)
        if not self.output.readline():
            raise RuntimeError("the engine stopped")
        return time.perf_counter() - started

    def finish(self, lines: list[str]) -> tuple[list[str], float, float]:
        """The translations, the seconds since it began to load, and its peak memory in MB."""

        def feed() -> None:
            with self.input:
                self.input.writelines(f"{line}\n" for line in lines)

        threading.Thread(target=feed).start()
        translations = [self.output.readline().rstrip("\n") for _ in lines]
        seconds = time.perf_counter() - self.started
        _, status, usage = os.wait4(self.process.pid, 0)
        if status != 0:
            raise RuntimeError("the engine failed")
        return translations, seconds, usage.ru_maxrss * 1024 / 1e6


@dataclass
class Figures:
    seconds: dict[int, list[float]] = field(default_factory=lambda: {1: [], 4: []})
    latencies: list[float] = field(default_factory=list)
    megabytes: float = 0.0
    bleu: float = float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doctora", default="doctora", help="the binary")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--sentences", type=int, default=1000, help="of WinoMT")
    parser.add_argument("--bleu-lines", type=int, default=200, help="of newstest2014; 0 for none")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return serve_peer(*json.loads(options.peer))

    convert_for_ctranslate2()
    sentences, figures = winomt_sentences(options.sentences), {name: Figures() for name in options.engines}
    for _ in range(options.rounds):
        for name, found in figures.items():
            print(name, file=sys.stderr)
            for beam in found.seconds:
                _, seconds, megabytes = Engine(name, options.doctora, beam, True).finish(sentences)
                found.seconds[beam].append(seconds)
                found.megabytes = max(found.megabytes, megabytes)
            engine = Engine(name, options.doctora, 1, False)
            found.latencies += [engine.answer(line) for line in winomt_sentences(21)][1:]
            engine.finish([])
    if options.bleu_lines:
        import sacrebleu

        sources, references = (
            data_lines(f"bleu/eng-deu/newstest2014.{side}", options.bleu_lines) for side in ["eng", "deu"]
        )
        for name, found in figures.items():
            translations, _, _ = Engine(name, options.doctora, 1, True).finish(sources)
            found.bleu = sacrebleu.corpus_bleu(translations, [references]).score

    def speeds(found: Figures) -> list[float]:
        batches = [len(sentences) / statistics.mean(seconds) for seconds in found.seconds.values()]
        return [*batches, 1 / statistics.median(found.latencies)]

    print("| | Greedy, sentences/s | Beam 4, sentences/s | One sentence, ms | Peak MB | BLEU |\n" + "|---" * 6 + "|")
    for name, found in figures.items():
        greedy, wide, single = speeds(found)
        ratios = [
            f"({own / peer:.2f}×)"
            for own, peer in zip(speeds(found), speeds(figures.get(REFERENCE, found)), strict=True)
        ]
        cells = [f"{greedy:.1f} {ratios[0]}", f"{wide:.1f} {ratios[1]}", f"{1000 / single:.0f} {ratios[2]}"]
        print(f"| {name} | {' | '.join(cells)} | {found.megabytes:.0f} | {found.bleu:.1f} |")


if __name__ == "__main__":
    main()
