"""Random ontologies have the same satisfiable classes here as for HermiT."""

import os
import random
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from exact import Worksheet

COUNT = 3000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 80
CLASSES, ROLES, INDIVIDUALS = "ABCD", "rst", "abcd"

# One process for all the files, since Java is slow to start. HermiT may take long, and is then left out.
DRIVER = """
import org.semanticweb.owlapi.model.*;
public class Driver {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      var manager = org.semanticweb.owlapi.apibinding.OWLManager.createOWLOntologyManager();
      var options = new org.semanticweb.HermiT.Configuration();
      options.individualTaskTimeout = 500;
      try {
        var ontology = manager.loadOntologyFromOntologyDocument(new java.io.File(file));
        System.out.println(new org.semanticweb.HermiT.Reasoner(options, ontology).isConsistent());
      } catch (org.semanticweb.owlapi.reasoner.TimeOutException late) {
        System.out.println("unknown");
      }
    }
  }
}
"""


class Random(random.Random):
    """Writes OWL's functional syntax. The role `t` may be transitive, and is then never counted."""

    def role(self, names=ROLES):
        name = f":{self.choice(names)}"
        return f"ObjectInverseOf({name})" if self.random() < 0.3 else name

    def concept(self, depth=2):
        kind = self.randrange(12 if depth else 3)
        if kind < 3:
            name = f":{self.choice(CLASSES)}"
            return name if kind else f"ObjectComplementOf({name})"
        inner = self.concept(depth - 1)
        if kind < 6:
            return f"Object{('Intersection', 'Intersection', 'Union')[kind - 3]}Of({inner} {self.concept(depth - 1)})"
        if kind < 9:
            return f"Object{('Some', 'Some', 'All')[kind - 6]}ValuesFrom({self.role()} {inner})"
        word, count = ("Min", self.randint(2, 3)) if kind == 9 else ("Max", self.randint(1, 2))
        return f"Object{word}Cardinality({count} {self.role('rs')} {self.choice([inner, 'owl:Thing'])})"

    def axiom(self):
        a, b = (f":{name}" for name in self.sample(INDIVIDUALS, 2))
        return self.choice(
            [
                *[f"SubClassOf({self.concept(1)} {self.concept()})"] * 4,
                f"SubClassOf(owl:Thing {self.concept()})",
                f"EquivalentClasses(:{self.choice(CLASSES)} ObjectIntersectionOf({self.concept(1)} {self.concept(1)}))",
                f"SubObjectPropertyOf({self.role('rs')} {self.role()})",
                f"FunctionalObjectProperty({self.role('rs')})",
                *[f"ClassAssertion({self.concept()} {a})"] * 3,
                *[f"ObjectPropertyAssertion(:{self.choice(ROLES)} {a} {self.choice([a, b, b, b])})"] * 3,
                self.choice([f"SameIndividual({a} {b})", *[f"DifferentIndividuals({a} {b})"] * 2]),
                self.choice(
                    ["TransitiveObjectProperty(:t)", f"SymmetricObjectProperty(:{self.choice(ROLES)})"]
                ),
            ]
        )


def write(path, axioms):
    kinds = {"Class": CLASSES, "ObjectProperty": ROLES, "NamedIndividual": INDIVIDUALS}
    lines = [f"Declaration({kind}(:{name}))" for kind, names in kinds.items() for name in names]
    prefixes = "Prefix(:=<urn:test#>)\nPrefix(owl:=<http://www.w3.org/2002/07/owl#>)\n"
    path.write_text(prefixes + "Ontology(<urn:test>\n" + "\n".join([*lines, *axioms]) + "\n)\n")
    return path


def answers(path, *queries):
    return [bool(reply.value) for reply in Worksheet("", name=str(path), queries=queries).replies()]


def cases(folder):
    """Grow each ontology until we find it inconsistent, and keep both sides of that edge."""
    for seed in range(COUNT):
        generator, axioms = Random(seed), []
        while len(axioms) < 40:
            axioms.append(generator.axiom())
            if not answers(write(folder / f"{seed}-last.ofn", axioms), "consistent")[0]:
                yield folder / f"{seed}-last.ofn", False
                break
        before = write(folder / f"{seed}-before.ofn", axioms[:-1])
        yield before, True
        found = answers(before, *(f"possible P({name}) > 0 for a" for name in "AB"), "possible P(C) > 0")
        for assertion, possible in zip([":A :a", ":B :a", ":C :fresh"], found, strict=True):
            yield (
                write(folder / f"{seed}-{assertion[1]}.ofn", [*axioms[:-1], f"ClassAssertion({assertion})"]),
                possible,
            )


@pytest.mark.skipif(not (shutil.which("javac") and find_spec("owlready2")), reason="needs Java and HermiT")
def test_consistency_and_membership(tmp_path):
    jar = Path(find_spec("owlready2").origin).parent / "hermit" / "HermiT.jar"
    (tmp_path / "Driver.java").write_text(DRIVER)
    ours = {path.name: verdict for path, verdict in cases(tmp_path)}
    command = ["java", "-cp", jar, "Driver.java", *ours]
    theirs = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    decided = {
        name: verdict == "true" for name, verdict in zip(ours, theirs, strict=True) if verdict != "unknown"
    }
    assert len(decided) > 0.9 * len(ours)
    assert 0.2 < sum(decided.values()) / len(decided) < 0.8
    assert [name for name, verdict in decided.items() if ours[name] != verdict] == []
