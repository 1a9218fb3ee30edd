"""Ontologies as a user meets them: in worksheets, from Python and on the command line."""

import shutil
from pathlib import Path

import pytest

from exact import InputError, Worksheet, about, best, lex, ontology
from exact.worksheet.worksheet import judgement_of

ONTOLOGIES = Path(__file__).parent / "ontologies"
BANKS = """\
Prefix: a: <http://example.org/a#>
Prefix: b: <http://example.org/b#>
Ontology: <http://example.org/banks>
Class: a:Bank SubClassOf: a:Firm
Class: b:Bank SubClassOf: b:Land
Class: a:Big-Firm SubClassOf: a:Firm
Individual: a:x Types: a:Bank
Individual: b:x Types: b:Bank
Individual: a:y
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ONTOLOGIES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "banks.omn").write_text(BANKS)
    monkeypatch.chdir(tmp_path)


def sheet(text):
    return Worksheet(text.replace("; ", "\n"))


WORKED = {
    "frames": """
Class: Penguin
    SubClassOf: Bird,
        not Fish   # a comment

    DisjointWith: Flier
class: Bird
subclassof: Animal
P(Penguin) >= 0.3
? P(Animal and not Fish and not Flier) expect [0.3, 1]
""",
    "a sentence ends a frame, though indented": "Class: A SubClassOf: B;   P(A) = 1/2;   ? P(B) expect [1/2, 1]",
    "certainties": """
Class: Bird SubClassOf: Annotations: certainty "0.9;0.95" Flier
Individual: tweety Types: Annotations: certainty "0.5;0.5" Bird
? lex P(Flier) for tweety expect [0.45, 0.975]
""",
    "mass": "Class: A SubClassOf: B; mass A = 1/4; mass true = 3/4; ? P(B) expect [1/4, 1]",
    "atoms order the classes": "atoms B A; Class: A SubClassOf: B; P(B) = 1; ? vertices expect (1, 0, 0), (0, 1, 0)",
    "subclass": "A SubClassOf B; P(A) = 0.3; ? P(B) expect [0.3, 1]",
    "equivalent": "A EquivalentTo: B and C; P(A) = 0.3; ? P(B and C) expect 0.3",
    "disjoint": "A DisjointWith B, C; P(A) = 0.3; ? P(B or C) expect [0, 0.7]; ? P(B and C) expect [0, 0.7]",
    "keywords as classes": "Act SubClassOf Network; Network SubClassOf Fact; P(Act) = 1; ? P(Fact) expect 1",
    "restrictions": """
Hunter EquivalentTo Bird that eats some Fish
Bird DisjointWith Fish
P(Hunter) >= 0.3
? P(eats some not Bird)                           expect [0.3, 1]
? P(eats only Bird)                               expect [0, 0.7]
? P(eats min 1 | Hunter)                          expect 1
? P(eats min 2 Fish and eats max 1 owl:Thing)     expect 0
? P(eats only (inverse eats only Fish) | Hunter)  expect 0
? P(eats exactly 2 Fish | Hunter)                 expect [0, 1]
""",
    "transitive roles": """
ObjectProperty: in_ Characteristics: Transitive
? P(in_ some Thing | in_ some (in_ some Thing)) expect 1
Class: City
? P(in_ some City | in_ some (in_ some City)) expect 1
""",
    "assertions": """
ObjectProperty: mother Characteristics: Functional
Individual: ann Facts: mother bea, mother cat
Individual: bea Types: Tall
? P(Tall) for cat expect 1
? P(Tall) for ann expect [0, 1]
""",
    "IRIs and prefixes": """
ontology "banks.omn"
a:Bank SubClassOf not b:Bank
a:y: P("Big-Firm") = 1/2
? P(<http://example.org/b#Bank> | a:Bank)  expect 0
? P(a:Firm) for <http://example.org/a#x>   expect 1
? P(Land) for b:x                          expect 1
? P(Firm) for y                            expect [1/2, 1]
""",
    "among individuals": """
ontology "banks.omn"
y: P(Firm) = 1/2
utility [Firm]
? best maximin                                     expect a:y
? best maximin among y, a:x                        expect <http://example.org/a#x>
? best maximin among <http://example.org/a#y>, b:x expect y
""",
    "among acts": "P(r) = 1/4; act a = [r]; act b = 1; act c = 1/2; ? best maximal among a, c expect c",
    "a new utility": "t: P(r) = 1; u: P(r) = 0; utility [r]; ? best maximin expect t; utility -[r]; ? best maximin expect u",
    "include": 'include "zoo.rdf"; ? lex P(Flier | Penguin) expect [0.9, 0.95]; ? P(Animal) for pingu expect 1',
    "frames extend a file": 'ontology "zoo.ttl"; Class: Emu SubClassOf: Bird; ? P(parent some Animal | Emu) expect 1',
    "an inconsistent ABox": """
Class: A DisjointWith: B
Individual: i Types: A, r only B Facts: r i
Individual: j
? consistent      expect false
? lex consistent  expect false
? P(A) for j      expect inconsistent
? lex P(A)        expect inconsistent
? zpartition      expect inconsistent
""",
}


@pytest.mark.parametrize("name", WORKED)
def test_worked_examples(name):
    replies = list(sheet(WORKED[name]).replies())
    assert replies
    assert [(reply.query.text, reply.value) for reply in replies if not reply.met] == []


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        ('ontology "banks.omn"; ? P(Bank)', 2, "'Bank' is ambiguous.*a#Bank.*b#Bank"),
        ('ontology "banks.omn"; ? P(Firm) for x', 2, "'x' is ambiguous"),
        ('ontology "banks.omn"; x: P(Firm) = 1', 2, "'x' is ambiguous"),
        ('ontology "banks.omn"; Class: Bank SubClassOf: Firm', 2, "'Bank' is ambiguous"),
        ('ontology "banks.omn"; ? P(Big-Firm)', 2, 'in quotes: "Big-Firm"'),
        ('ontology "banks.omn"; P(Frim) = 1', 2, "did you mean 'Firm'"),
        ('ontology "banks.omn"; utility [Firm]; ? best maximin among y, z', 3, "individual 'z'"),
        ('ontology "absent.owl"', 1, "cannot read absent.owl"),
        ('P(Firm) = 1; save s; ontology "banks.omn"', 3, "after the first step"),
        ("P(a) = 1; Class: A;   SubClassOf: r value b", 3, "ObjectHasValue"),
        ("A SubClassOf r value b", 1, "outside the supported logic"),
        ("Class: A SubClassOf: r some B; ? P(s some B)", 2, "unknown role 's'"),
        ("ObjectProperty: r Characteristics: Transitive; ? P(r min 2)", 2, "undecidable"),
        ("Class: A; atoms A A", 2, "already in use"),
        ("Class: A; variable A: 1 2", 2, "already in use"),
        ('atoms "a b"', 1, "cannot be a name"),
        ("P(r) = 1; act a = [r]; ? best maximin among b", 3, "no act 'b'"),
        ("P(r) = 1; act a = [r]; act a = 2", 3, "already stated, at line 2"),
        ("t: P(r) = 1; utility [r]; utility 2*[r]", 3, "already stated, at line 2"),
        ("default P(r) = 1; ? zpartition expect 1.5", 2, "not a layer's size"),
    ],
)
def test_mistakes_are_found_before_any_answer(text, line, complaint):
    with pytest.raises(InputError, match=complaint) as caught:
        sheet(text)
    assert caught.value.location.line == line


def test_from_python():
    zoo = ontology("zoo.ofn", frames="Class: Emu SubClassOf: Bird, not Flier Individual: em Types: Emu")
    assert lex(zoo, "Flier", given="Penguin") == ("9/10", "19/20")
    answer = lex(about(zoo, "em"), "Flier")
    assert (answer, len(answer.overridden), answer.evidence) == ((0, 0), 1, "solver")
    assert best(zoo, "maximin", utility="[Emu]", among=["em", "pingu"]) == ["em"]


def test_a_hierarchy_without_roles_is_certified():
    assert ontology(frames="Class: A SubClassOf: B").probability("B", given="A").evidence == "certified"


BIRDS = "fact p -> b; default P(f | b) >= 0.9; default P(f | p) <= 0.1; t: P(p) >= 0.8; u: P(b) = 1; "


@pytest.mark.parametrize(
    "text",
    [
        BIRDS + "? lex P(f | p) expect 1",
        BIRDS + "? lex P(f) for t expect 1",
        BIRDS + "? lex entails P(f | p) > 1/2 expect true",
        BIRDS + "? zpartition expect 2",
        BIRDS + "default P(f | p) = 1; ? zpartition expect 1, 2",
        BIRDS + "utility 10*[f]; ? best hurwicz 1/3 among t, u expect t",
        'P(r) in [0.2, 0.5]; act "take it" = 4; act none = 6*[not r]; ? best maximin expect none',
        'include "zoo.owx"; ? lex P(Hunter) for pingu expect 0',
        'include "zoo.omn"; ? zpartition expect 7',
        'ontology "banks.omn"; ? lex P(a:Bank or "Big-Firm") for a:x expect 0',
        'ontology "banks.omn"; utility [Firm]; ? best maximin among a:x, b:x, y expect y',
        'Individual: i Types: has-part min 2, not (has-part some Nothing); ? P("has-part" some true) for i expect 0',
        "Individual: _:b Types: A, r only B Facts: r i; ? P(B) for i expect 0",
        "Class: A DisjointWith: B; Individual: i Types: A, B; ? consistent expect true",
    ],
)
def test_the_witness_of_a_missed_expectation_replays(text):
    missed = sheet(text)
    (reply,) = missed.replies()
    judgement = judgement_of(missed.items[0], reply)
    assert judgement.verdict == "refuted"
    (replayed,) = Worksheet(judgement.witness).replies()
    assert replayed.met
    assert str(replayed.value) == str(reply.value)


def rdf(entities, name):
    return f"""<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [{entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#">
<owl:Class rdf:about="http://example.org/a#{name}"/>
</rdf:RDF>"""


BOMB = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rdf("", "Bank")[:-12], "truncated"),
        (
            "Ontology: <http://example.org/a> Import: <file:absent.owl>",
            "cannot find the import file:absent.owl",
        ),
        (rdf('<!ENTITY other SYSTEM "banks.omn">', "&other;"), "external entity 'other'"),
        (rdf(BOMB, "&e9;"), "entity bomb"),
        ('Class: Bank SubClassOf: Annotations: certainty "high" Firm', 'certainty "high" is malformed'),
        (BANKS, "'Bank' is ambiguous"),
    ],
    ids=["truncated", "import", "external entity", "entity bomb", "certainty", "ambiguous"],
)
def test_the_command_line_names_the_cause(shell, text, cause):
    done = shell("run", shell.write("bad.owl", text), "-q", "lex P(Bank)")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "fix:" in done.stderr


def test_json(shell):
    text = (BIRDS + "utility 10*[f]; ? lex P(f | p); ? zpartition; ? best maximin").replace("; ", "\n")
    bounds, layers, chosen = shell.json("run", shell.write("birds.exact", text))["answers"]
    assert bounds["overridden"] == ["P(f | b) >= 9/10"]
    assert layers["value"] == [["P(f | b) >= 9/10"], ["P(f | p) <= 1/10"]]
    assert chosen["value"] == ["u"]
    assert [(each["name"], each["upper"], each["chosen"]) for each in chosen["choices"]] == [
        ("t", "14/5", False),
        ("u", "10", True),
    ]


def test_reasoning_about_roles_is_not_called_certified(shell):
    output = shell.json("run", "zoo.ttl", "-q", "lex P(Flier | Bird)", "--require", "certified", status=1)
    assert output["answers"][0]["evidence"] == "solver"
