"""Pronto's own test files give the answers that its tests expect."""

import csv
from fractions import Fraction

import pytest
from conftest import ROOT

from exact import Worksheet

PRONTO = ROOT.parent / "shared" / "data" / "pronto"
pytestmark = pytest.mark.skipif(not PRONTO.is_dir(), reason="Pronto's files are not beside the checkout")


def rows():
    if not PRONTO.is_dir():
        return []
    with (PRONTO / "expected.tsv").open(encoding="utf-8") as file:
        return [list(row.values()) for row in csv.DictReader(file, delimiter="\t")]


@pytest.mark.parametrize(("file", "task", "evidence", "conclusion", "expected"), rows())
def test_expected_results(shell, file, task, evidence, conclusion, expected):
    query = {
        "psat": "consistent",
        "logical": f"P({conclusion} | {evidence})",
        "lex": f"lex P({conclusion} | {evidence})",
        "lex-individual": f"lex P({conclusion}) for {evidence}",
        "z-partition-sizes": "zpartition",
    }[task]
    (answer,) = shell.json("run", PRONTO / file, "-q", query)["answers"]
    value = answer["value"]
    assert answer["evidence"] == "certified"
    if value is None:
        assert answer["reason"] == expected
    elif task == "psat":
        assert value == (expected == "true")
    elif task == "z-partition-sizes":
        assert ",".join(str(len(layer)) for layer in value) == expected
    else:
        assert [Fraction(value[end]) for end in ("lower", "upper")] == list(
            map(Fraction, expected.split(";"))
        )


def test_the_breast_cancer_ontology():
    queries = [
        "zpartition expect 37, 7",
        "lex P(WomanUnderLifetimeBRCRisk | AshkenaziJewishWoman) expect [0.0075, 0.123]",
        "lex P(WomanUnderLifetimeBRCRisk) for Mary expect [0.6, 0.8]",
    ]
    sheet = Worksheet("", name=str(PRONTO / "examples/brc/ontologies/cancer_cc.owl"), queries=queries)
    assert [(reply.met, reply.evidence) for reply in sheet.replies()] == [(True, "solver")] * 3
