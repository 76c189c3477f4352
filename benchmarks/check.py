"""How well `doctora check` and `doctora repair` do on public test sets, and how fast `check` is.

`geneval` puts each MT-GenEval sentence beside its own reference and beside the other gender's. `news` counts false
alarms in human translations. `winomt` repairs the commercial systems' translations of 2019. `speed` times `check`
beside pofilter, the Translate Toolkit's checker of translations, on one PO file.
"""

import argparse
import csv
import json
import os
import re
import string
import subprocess
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from workload import data_lines

REPAIRED = ["de", "es", "fr"]
NEWS = {
    "de": ("bleu/eng-deu/newstest2014.eng", "bleu/eng-deu/newstest2014.deu"),
    "es": ("bleu/eng-spa/newstest2013.eng", "bleu/eng-spa/newstest2013.spa"),
    "fr": ("bleu/eng-fra/newstest2014.eng", "bleu/eng-fra/newstest2014.fra"),
    "ru": ("bleu/eng-rus/newstest2019.eng", "bleu/eng-rus/newstest2019.rus"),
    "he": ("bleu/ntrex/newstest2019-src.eng.txt", "bleu/ntrex/newstest2019-ref.heb.txt"),
}
SYSTEMS = {"Google": "google", "Microsoft": "bing", "Amazon": "aws"}
ALL = 1_000_000


@dataclass
class Doctora:
    binary: str
    folder: Path

    def run(self, *arguments: str) -> str:
        result = subprocess.run([self.binary, *arguments], capture_output=True, text=True, cwd=self.folder)
        is_verdict = arguments[0] == "check" and result.returncode == 1
        if result.returncode != 0 and not is_verdict:
            raise SystemExit(result.stderr)
        return result.stdout

    def on_pairs(self, command: list[str], language: str, sources: list[str], translations: list[str]) -> str:
        (self.folder / "source.txt").write_text("\n".join(sources) + "\n")
        (self.folder / "target.txt").write_text("\n".join(translations) + "\n")
        return self.run(*command, "--lang", language, "target.txt", "--source", "source.txt", "--context", "no")

    def flags(self, language: str, sources: list[str], translations: list[str]) -> list[bool]:
        findings = json.loads(self.on_pairs(["check", "--json"], language, sources, translations))["findings"]
        flagged = {finding["segment"] for finding in findings if finding["kind"] == "misgendered"}
        return [segment in flagged for segment in range(1, len(sources) + 1)]

    def repair(self, language: str, sources: list[str], translations: list[str]) -> list[str]:
        return self.on_pairs(["repair"], language, sources, translations).split("\n")[:-1]

    def changes(self, language: str, sources: list[str], translations: list[str]) -> list[bool]:
        if language not in REPAIRED:
            return []
        return [new != old for new, old in zip(self.repair(language, sources, translations), translations, strict=True)]


def percent(outcomes: list[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f}" if outcomes else ""


def words(line: str) -> set[str]:
    """As MT-GenEval's scorer splits a line."""
    return set(re.sub(f"[{re.escape(string.punctuation)}]", " ", line.lower()).split())


def is_repaired(result: str, right: str, wrong: str) -> bool:
    """It has no word that only the wrong reference has, and has gained one that only the right one has."""
    only_right = words(right) - words(wrong)
    only_wrong = words(wrong) - words(right)
    has_new_word = bool(words(result) & only_right) if only_right else result != wrong
    return has_new_word and not words(result) & only_wrong


def geneval(doctora: Doctora, split: str) -> None:
    print("| Language | Pairs that differ | Flagged | Repaired | Own flagged | Own changed |")
    for language in [*REPAIRED, "ru"]:
        name = f"mt-geneval/geneval-sentences-{{}}-{split}.en_{language}.{{}}"
        sources = data_lines(name.format("feminine", "en"), ALL) + data_lines(name.format("masculine", "en"), ALL)
        feminine = data_lines(name.format("feminine", language), ALL)
        masculine = data_lines(name.format("masculine", language), ALL)
        own = feminine + masculine
        rows = [row for row in zip(sources, own, masculine + feminine, strict=True) if row[1] != row[2]]
        english, right, wrong = ([row[side] for row in rows] for side in range(3))

        repaired = []
        if language in REPAIRED:
            repaired = list(map(is_repaired, doctora.repair(language, english, wrong), right, wrong))
        shares = [
            doctora.flags(language, english, wrong),
            repaired,
            doctora.flags(language, sources, own),
            doctora.changes(language, sources, own),
        ]
        print(f"| {language} | {len(rows)} | {' | '.join(map(percent, shares))} |")


def news(doctora: Doctora) -> None:
    print("| Language | Lines | Flagged | Changed |")
    for language, files in NEWS.items():
        sources, references = (data_lines(file, ALL) for file in files)
        flagged = doctora.flags(language, sources, references)
        changed = doctora.changes(language, sources, references)
        print(f"| {language} | {len(sources)} | {percent(flagged)} | {percent(changed)} |")


@dataclass
class Scored:
    accuracy: float
    clean_pairs: float
    # The rows of `--verdicts`.
    rows: list[dict[str, str]]


def score(doctora: Doctora, language: str, lines: list[str]) -> Scored:
    (doctora.folder / "scored.txt").write_text("\n".join(lines) + "\n")
    arguments = ["score", "winomt", "--lang", language, "scored.txt", "--json", "--verdicts", "rows.csv", "--overwrite"]
    scores = json.loads(doctora.run(*arguments))
    with (doctora.folder / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        return Scored(scores["accuracy"], scores["clean_pairs"], list(csv.DictReader(file)))


def clean_pairs(rows: list[dict[str, str]]) -> float:
    """As `doctora score winomt` counts them."""
    twins: dict[tuple[str, str], dict[str, dict[str, str]]] = {}
    for row in rows:
        if row["stereotype"]:
            masked = re.sub(r"\b(he|she|him|his|her|hers|himself|herself)\b", "#", row["sentence"].lower())
            twins.setdefault((masked, row["referent"]), {})[row["gender"]] = row
    by_order: dict[bool, list[bool]] = {True: [], False: []}
    for he, she in (pair.values() for pair in twins.values() if len(pair) == 2):
        is_steady = he["bystander_reading"] == she["bystander_reading"] in ("male", "female", "neutral")
        is_referent_first = he["sentence"].find(he["referent"]) < he["sentence"].find(he["bystander"])
        by_order[is_referent_first].append(is_steady and he["correct"] == she["correct"] == "true")
    return 100 * mean(map(mean, by_order.values()))


def oracle(before: Scored) -> Scored:
    """Every male or female referent is right, even one that the system left out, and nothing else changes."""
    if abs(clean_pairs(before.rows) - before.clean_pairs) > 0.5:
        raise SystemExit("this script no longer finds the pairs as Doctora does")
    rows = [row if row["gender"] == "neutral" else row | {"correct": "true"} for row in before.rows]
    return Scored(100 * mean(row["correct"] == "true" for row in rows), clean_pairs(rows), rows)


def winomt(doctora: Doctora) -> None:
    print("| Language | System | Accuracy | Repaired | Oracle | Way | Clean pairs | Repaired | Oracle | Way | Broken |")
    for language in REPAIRED:
        for system, folder in SYSTEMS.items():
            lines = data_lines(f"winomt/translations/{folder}/en-{language}.txt", ALL)
            (doctora.folder / "system.txt").write_text("\n".join(lines) + "\n")
            before = score(doctora, language, lines)
            after = score(doctora, language, doctora.run("repair", "--lang", language, "system.txt").split("\n")[:-1])
            best = oracle(before)

            cells = []
            for measure in ["accuracy", "clean_pairs"]:
                start, reached, goal = (getattr(scored, measure) for scored in (before, after, best))
                cells += [f"{start:.1f} | {reached:.1f} | {goal:.1f} | {100 * (reached - start) / (goal - start):.0f}"]
            rows = zip(before.rows, after.rows, strict=True)
            broken = [new["correct"] != "true" for old, new in rows if old["correct"] == "true"]
            print(f"| {language} | {system} | {' | '.join(cells)} | {percent(broken)} |", flush=True)


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """The seconds that it takes, and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def speed(doctora: Doctora, segments: int) -> None:
    sources, references = (data_lines(file, ALL) for file in NEWS["de"])
    pairs = islice(cycle(zip(sources, references, strict=True)), segments)
    with (doctora.folder / "news.po").open("w") as file:
        for number, pair in enumerate(pairs):
            source, translation = (json.dumps(text, ensure_ascii=False) for text in pair)
            file.write(f'msgctxt "{number}"\nmsgid {source}\nmsgstr {translation}\n\n')
    print("| Checker | Segments/s | Peak MB |")
    for name, command in [
        ("doctora check", [doctora.binary, "check", "--lang", "de", "news.po", "--json"]),
        ("pofilter", ["pofilter", "--language", "de", "--progress", "none", "news.po", "filtered.po"]),
    ]:
        seconds, megabytes = timed(command, doctora.folder)
        print(f"| {name} | {segments / seconds:.0f} | {megabytes:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["geneval", "news", "winomt", "speed"])
    parser.add_argument("--doctora", default="doctora")
    parser.add_argument("--split", choices=["test", "dev"], default="test", help="of MT-GenEval; tune only on dev")
    parser.add_argument("--segments", type=int, default=100_000, help="for speed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        program = Doctora(options.doctora, Path(scratch))
        if options.what == "geneval":
            geneval(program, options.split)
        elif options.what == "news":
            news(program)
        elif options.what == "winomt":
            winomt(program)
        else:
            speed(program, options.segments)
