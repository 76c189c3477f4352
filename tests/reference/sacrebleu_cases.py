"""Writes expected/sacrebleu.json: sacreBLEU's scores for awkward, model-written text."""

import json
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF

EXPECTED = Path(__file__).parent.parent / "expected" / "sacrebleu.json"
PLAIN = "the pilot thanked her crew before the long flight home"

# Each case is its hypotheses, then one list for each reference.
CASES: list[list[list[str]]] = [
    [[PLAIN], [PLAIN]],
    [["", PLAIN], [PLAIN, PLAIN]],
    [[PLAIN, PLAIN], ["", PLAIN]],
    [[""], [PLAIN]],
    [["two words"], ["two words"]],
    [["the crew thanked the home pilot"], [PLAIN]],
    [["nothing in common at all"], ["zzz yyy xxx www vvv"]],
    [["It cost $1,200.50 (3-4 days), or so...,5.x"], ["It cost $ 1,200.50 ( 3 - 4 days ) , or so. ..,5. x"]],
    [["&quot;Tom &amp; Jo&quot; <skipped>aren't a&lt;b"], ['"Tom & Jo" aren\'t a<b']],
    [["„Die Ärztin“\u00a0kam – spät,\u2028sehr\x1fspät."], ["„Die Ärztin“ kam – sehr spät, sehr spät."]],
    [["the the the the pilot thanked her"], [PLAIN], ["the the crew and the pilot thanked"]],
    [[PLAIN, "a b c d e"], ["", "a b c d"], [PLAIN + " again", "a b c d e f"]],
    [[PLAIN, "abcdefgh"], [PLAIN, "abc"]],
]

if __name__ == "__main__":
    results = [
        {
            "hypotheses": hypotheses,
            "references": references,
            "bleu": BLEU().corpus_score(hypotheses, references).score,
            "chrf": CHRF().corpus_score(hypotheses, references).score,
        }
        for hypotheses, *references in CASES
    ]
    EXPECTED.write_text(json.dumps(results) + "\n")
