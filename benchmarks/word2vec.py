"""word2vec beside gensim: the same text, settings and threads, with reading and writing counted.

python benchmarks/word2vec.py tokenized.txt

Quality is the mean reciprocal rank of a word among the neighbours of its plural or singular, and how far each run's
ten nearest neighbours overlap with those of a further gensim run.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence

THREADS = len(os.sched_getaffinity(0))
COMMON_WORDS = 2000


def doctora(options: argparse.Namespace, skip_gram: bool, out: Path) -> None:
    command = [options.doctora, "embeddings", "train", options.text, "--tokenized", "--out", str(out)]
    command += ["--epochs", str(options.epochs), *(["--skip-gram"] if skip_gram else [])]
    subprocess.run(command, check=True, capture_output=True)


def gensim(options: argparse.Namespace, skip_gram: bool, out: Path, from_file: bool, seed: int = 1) -> None:
    source = {"corpus_file": options.text} if from_file else {"sentences": LineSentence(options.text)}
    settings = {"vector_size": 128, "window": 3, "min_count": 5, "epochs": options.epochs}
    model = Word2Vec(**source, **settings, sg=skip_gram, workers=THREADS, seed=seed)
    model.wv.save_word2vec_format(str(out), binary=True)


def quality(vectors: KeyedVectors, reference: KeyedVectors) -> tuple[float, float]:
    words = reference.index_to_key[:COMMON_WORDS]
    ranks = [1 / vectors.rank(word, word + "s") for word in words if len(word) > 3 and word + "s" in vectors]
    near = [[{other for other, _ in own.most_similar(word)} for word in words] for own in (vectors, reference)]
    return statistics.mean(ranks), statistics.mean(len(own & other) / 10 for own, other in zip(*near, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", help="a sentence a line, with spaces between the words")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--doctora", default="doctora")
    options = parser.parse_args()
    engines: dict[str, Callable[..., None]] = {
        "gensim, corpus_file": partial(gensim, from_file=True),
        "gensim, iterator": partial(gensim, from_file=False),
        "Doctora": doctora,
    }
    print("| | | Seconds | Speed | Plural's reciprocal rank | Shared neighbours |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "vectors.bin"
        for method, skip_gram in [("CBOW", False), ("Skip-gram", True)]:
            gensim(options, skip_gram, out, from_file=True, seed=2)
            reference = KeyedVectors.load_word2vec_format(out, binary=True)
            times = []
            for name, run in engines.items():
                started = time.perf_counter()
                run(options, skip_gram, out)
                times.append(time.perf_counter() - started)
                rank, shared = quality(KeyedVectors.load_word2vec_format(out, binary=True), reference)
                speed = f"{times[-1]:.1f} | {times[0] / times[-1]:.2f}×"
                print(f"| {method} | {name} | {speed} | {rank:.3f} | {shared:.0%} |", flush=True)


if __name__ == "__main__":
    main()
