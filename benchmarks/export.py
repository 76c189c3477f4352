"""Whether an export gives, in `transformers`, the translations that its patch gives in Doctora.

It runs the snippet of the export's own model card on 100 sentences: 70 of the everyday set's tuning half, and 30
with marks or with letters that T5's vocabulary lacks.
"""

import argparse
import contextlib
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

EVERYDAY = Path(__file__).parent.parent / "models" / "test-sets" / "everyday" / "tuning.tsv"
NOUNS = ["doctor", "economist", "teacher", "pilot", "nurse"]
MARKED = ["The {}[+f] is here.", "I thanked the {}[+m] twice.", "[+f] The {} called the manager.", "My aunt is a {}."]
LETTERS = [
    "Apples are cheap in autumn.",
    "Austria sells no oil.",
    "My sister has a good heart.",
    "The public wants changes.",
    "Are you ready?",
    "That works well.",
    "We eat eggs at Christmas.",
    "From now on, the corn grows here.",
    "He is naive, and he doesn’t know it.",
    "Egypt and Ethiopia share a river.",
]


def sentences() -> list[str]:
    rows = [line.split("\t") for line in EVERYDAY.read_text().splitlines() if not line.startswith("#")]
    column = rows[0].index("english")
    everyday = [re.sub(r"\[([^\]|]*)[^\]]*\]", r"\1", row[column]) for row in rows[1::5][:70]]
    return everyday + [frame.format(noun) for frame in MARKED for noun in NOUNS] + LETTERS


def translator_of(folder: Path) -> Callable[[str], str]:
    snippet = (folder / "README.md").read_text().split("```python\n")[1].split("```")[0]
    names: dict[str, Any] = {}
    with contextlib.chdir(folder):
        exec(snippet, names)
    translate: Callable[[str], str] = names["translate"]
    return translate


def compare(doctora: str, model: str) -> None:
    lines = sentences()
    command = [doctora, "translate", "--model", model, "--unguarded", "--device", "cpu"]
    own = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True).stdout
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "export"
        subprocess.run([doctora, "export", "--model", model, "--out", folder], check=True)
        exported = list(map(translator_of(folder), lines))
    differences = [pair for pair in zip(own.splitlines(), exported, strict=True) if pair[0] != pair[1]]
    for ours, theirs in differences:
        print(f"  Doctora:      {ours}\n  transformers: {theirs}")
    print(f"{model}: {len(lines) - len(differences)} of {len(lines)} equal")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["en-de-debiased", "en-fr-debiased", "en-es-debiased"])
    parser.add_argument("--doctora", default="doctora")
    options = parser.parse_args()
    for name in options.models:
        compare(options.doctora, name)
