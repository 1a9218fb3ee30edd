"""Lexicographic entailment: Pronto's breast-cancer ontology, and generated hierarchies."""

import random
import sys

from timing import Missing, answered, data, main

CANCER = "pronto/examples/brc/ontologies/cancer_cc.owl"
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


def with_values(run):
    if any(answer["value"] is None for answer in run.answers):
        sys.exit("a query has no value")
    return run


def rows(options):
    if path := data(options, CANCER):
        run = with_values(answered(path, *(f"-q{query}" for query in CANCER_QUERIES)))
        yield run.row("10 `lex` queries, `cancer_cc.owl`", "Pronto (not run here)", PRONTO / run.seconds)
    else:
        yield Missing(CANCER)
    for count in (10,) if options.tiny else (50, 500):
        run = with_values(answered(hierarchy(options.seed, count)))
        yield run.row(
            f"`zpartition` and `lex`, {count} defaults", note=f"{len(run.answers[0]['value'])} layers"
        )


if __name__ == "__main__":
    main(rows)
