"""Lexicographic entailment: Pronto's breast-cancer ontology, and generated hierarchies.

    python benchmarks/defaults.py [--cancer PATH/cancer_cc.owl] [--defaults 500 5000] [--seeds 1 2]

The ontology is in Pronto's repository, under examples/brc/ontologies.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from timing import EXACT, measured

# Reported for a patched Pronto on another machine: 43 s for the first query, and 2 to 4 s for each later one.
PRONTO = 43 + 9 * 3
LIFETIME, SHORT_TERM = "WomanUnderLifetimeBRCRisk", "WomanUnderShortTermBRCRisk"
CANCER_QUERIES = [
    f"lex P({LIFETIME} | AshkenaziJewishWoman)",
    f"lex P({LIFETIME} | WomanWithBRCA1Mutation)",
    f"lex P({LIFETIME} | WomanWithBRCAMutation and AshkenaziJewishWoman)",
    f"lex P({SHORT_TERM} | WomanAged5060)",
    "lex P(WomanUnderModeratelyIncreasedBRCRisk | PostmenopausalWomanTakingEstrogenAndTestosterone)",
    "lex P(WomanUnderStronglyIncreasedBRCRisk | SeniorWomanWithMotherBRCAffected)",
    f"lex P({LIFETIME}) for Mary",
    f"lex P({LIFETIME}) for Ann",
    "lex P(WomanUnderModeratelyIncreasedBRCRisk) for Helen",
    "lex P(WomanUnderIncreasedBRCRisk) for Ann",
]


def hierarchy(seed, defaults):
    """A random tree of classes. Each has two defaults on shared features, which often contradict an ancestor's."""
    rng, classes = random.Random(seed), defaults // 2
    lines = [f"fact c{i} -> c{rng.randrange(i)}" for i in range(1, classes)]
    for i in range(classes):
        for feature in rng.sample(range(20), 2) if i else (0, 1):
            low = rng.choice([0, 10, 40, 70, 85])
            lines.append(f"default P(f{feature} | c{i}) in [{low}%, {low + 15}%]")
    return "\n".join([*lines, "? zpartition", f"? lex P(f0 | c{classes - 1})", ""])


def answered(arguments, runs):
    run = sorted(measured([*EXACT, "run", *arguments, "--json"]) for _ in range(runs))[runs // 2]
    answers = json.loads(run.output)["answers"]
    if any(answer["value"] is None for answer in answers):
        sys.exit("a query has no value")
    return run, answers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cancer", type=Path)
    parser.add_argument("--defaults", type=int, nargs="*", default=[50, 500])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    print("| task | time | peak memory | evidence |\n" + "| --- " * 4 + "|")
    if arguments.cancer:
        run, answers = answered([arguments.cancer, *(f"-q{query}" for query in CANCER_QUERIES)], 3)
        speed = f"{run.seconds:.1f} s, {PRONTO / run.seconds:.0f}x Pronto"
        print(
            f"| cancer_cc.owl, ten queries | {speed} | {run.megabytes} MB | {answers[0]['evidence']} |",
            flush=True,
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "hierarchy.exact"
        for count in arguments.defaults:
            for seed in arguments.seeds:
                path.write_text(hierarchy(seed, count))
                run, (layers, bounds) = answered([path], 1)
                name = f"{count:,} defaults in {len(layers['value'])} layers, seed {seed}"
                print(
                    f"| {name} | {run.seconds:.1f} s | {run.megabytes} MB | {bounds['evidence']} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
