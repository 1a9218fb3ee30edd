import os
import random
import re
import shutil
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest

from exact.core.errors import InputError
from exact.formats.owl import SUFFIXES, manchester_terms, ontology_of, read_terms
from exact.logic.formulas import (
    FALSE,
    TRUE,
    About,
    Assessment,
    Default,
    Role,
    Sentence,
    Variable,
    indicator,
    joined,
    negation,
    restricted,
    takes,
)

ZOO = Path(__file__).parent / "ontologies" / "zoo"
PRONTO = Path(__file__).resolve().parents[2] / "shared" / "data" / "pronto"
SYNTAXES = (".ofn", ".omn", ".ttl", ".rdf", ".owx")
TURTLE = "".join(ZOO.with_suffix(".ttl").read_text("utf-8").splitlines(keepends=True)[:6])
RDF_XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://example.org/zoo"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">{}</rdf:RDF>"""
OWL_XML = '<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/zoo">{}</Ontology>'
FUNCTIONAL = "Prefix(:=<http://example.org/zoo#>) Ontology({})"

needs_pronto = pytest.mark.skipif(not PRONTO.is_dir(), reason="Pronto's files are not here")
each_syntax = pytest.mark.parametrize("suffix", SYNTAXES)


def zoo(suffix):
    return ZOO.with_suffix(suffix).read_text("utf-8")


def atom(name):
    return takes(Variable(name), "1")


def frames(text, *files):
    return ontology_of(
        [*(term for file in files for term in read_terms(file)), *manchester_terms(text, "sheet")]
    )


def content(ontology):
    """What an ontology says, without the order or the lines in which it was said."""
    fields = ("classes", "roles", "individuals", "inclusions", "transitive", "links", "same", "different")
    return {name: set(getattr(ontology, name)) for name in fields} | {
        "facts": {fact.event for fact in ontology.facts},
        "types": {(name, fact.event) for name, fact in ontology.types},
        "constraints": ontology.constraints,
    }


@pytest.fixture
def load(tmp_path, capfd, caplog, recwarn):
    def load(text, name="main.owl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ontology_of(read_terms(tmp_path / name))

    yield load
    assert capfd.readouterr() == ("", "")
    assert not caplog.get_records("call")
    assert not recwarn.list


def test_the_meaning_of_each_axiom(load):
    found = load(zoo(".ofn"))
    bird, fish, animal, flier = map(atom, ("Bird", "Fish", "Animal", "Flier"))
    eats, parent, mate = Role("eats"), Role("parent"), Role("mate")
    fisher = restricted("some", eats, fish)
    hunter = joined("and", (bird, fisher))
    implications = [
        (atom("Penguin"), bird),
        (atom("Hunter"), hunter),
        (hunter, atom("Hunter")),
        (bird, negation(fish)),
        (bird, negation(atom("Café"))),
        (fish, negation(atom("Café"))),
        (animal, joined("or", (bird, fish))),
        (joined("or", (bird, fish)), animal),
        (atom("Penguin"), restricted("only", eats, joined("or", (fish, negation(animal))))),
        (bird, restricted("exactly", parent, bird, 2)),
        (fish, restricted("max", eats.inverse, TRUE, 3)),
        (restricted("some", eats, TRUE), animal),
    ]
    assert content(found) == {
        "classes": {"Penguin", "Bird", "Hunter", "Fish", "Café", "Animal", "Flier"},
        "roles": {"eats", "parent", "ancestor", "feeds", "mate"},
        "individuals": {"pingu", "nemo", "lunch"},
        "facts": {joined("or", (negation(one), other)) for one, other in implications}
        | {restricted("only", parent, animal), restricted("max", mate, TRUE, 1)},
        "inclusions": {
            (parent, Role("ancestor")),
            (eats, Role("feeds", True)),
            (Role("feeds"), eats.inverse),
            (mate, mate.inverse),
        },
        "transitive": {"ancestor"},
        "types": {("pingu", atom("Penguin")), ("pingu", animal)},
        "links": {("pingu", eats, "nemo")},
        "same": {("nemo", "lunch")},
        "different": {("pingu", "nemo")},
        "constraints": (
            Default(between(flier, bird, "0.9", "0.95")),
            Default((Assessment(indicator(negation(flier)), fisher, "=", Fraction(1, 10)),)),
            About("pingu", Sentence(between(atom("Hunter"), TRUE, "0.5", "1"))),
        ),
    }
    assert found.classes[:3] == ("Penguin", "Bird", "Hunter")
    assert found.aliases["http://example.org/zoo#Bird"] == found.aliases[":Bird"] == ("Bird",)


def between(event, given, lower, upper):
    return tuple(
        Assessment(indicator(event), given, *side)
        for side in ((">=", Fraction(lower)), ("<=", Fraction(upper)))
    )


@each_syntax
@pytest.mark.parametrize("encoding", ["UTF-8", "utf-8-sig", "UTF-16", "windows-1252", "ISO-8859-1"])
def test_every_syntax_reads_the_same_however_it_is_saved(load, suffix, encoding):
    text = zoo(suffix).replace("UTF-8", encoding.removesuffix("-sig"))
    expected = load(text.replace(encoding.removesuffix("-sig"), "UTF-8"))
    found = load(text.replace("\n", "\r\n").encode(encoding), "ZOO.OWL")
    assert content(found) == content(load(zoo(".ofn")))
    assert [each.location.line for each in found.constraints] == [
        each.location.line for each in expected.constraints
    ]


@pytest.mark.parametrize(
    ("suffix", "line"), [(".ofn", 28), (".omn", 12), (".ttl", 24), (".rdf", 57), (".owx", 44)]
)
def test_a_constraint_knows_its_line(load, suffix, line):
    assert load(zoo(suffix)).constraints[0].location.line == line


def test_what_is_said_twice_counts_once():
    once, often = frames("", ZOO.with_suffix(".ofn")), frames("", *map(ZOO.with_suffix, SYNTAXES * 2))
    assert (often.facts, often.constraints, often.types) == (once.facts, once.constraints, once.types)


def test_frames_in_a_worksheet_extend_a_file():
    found = frames(
        '\n\nclass: Emu  # large\n  SUBCLASSOF: :Bird AND Eats SOME Thing, annotations: certainty "0;1%" Flier\n'
        "Class:Value SubClassOf: 'bus+driver', Nothing\nIndividual: pingu Facts: age 4",
        ZOO.with_suffix(".ofn"),
    )
    assert found.classes[7:] == ("Emu", "Value", "bus+driver")
    assert found.constraints[-1] == Default(between(atom("Flier"), atom("Emu"), "0", "0.01"))
    assert found.constraints[-1].location == ("sheet", 4, 0)
    assert found.facts[-1].event == joined("or", (negation(atom("Value")), FALSE))


def test_a_shared_local_name_gives_way_to_iris():
    text = "Class: <http://a.example/x#Bank> SubClassOf: <http://b.example/Bank>, <http://b.example/O'Hare>\n"
    found = frames(text)
    assert found.classes == (*found.aliases["Bank"], "O%27Hare")
    assert found.aliases["Bank"] == ("http://a.example/x#Bank", "http://b.example/Bank")
    with pytest.raises(InputError, match=r"sheet:2: .*'Bank' is ambiguous"):
        frames(text + "Class: Bank")


def test_many_disjoint_classes_exclude_just_each_pair():
    def holds(event, members):
        parts = [holds(part, members) for part in event.parts]
        return {"in": event.variable.name in members, "or": any(parts), "not": not any(parts)}[
            event.connective
        ]

    names = [f"C{n}" for n in range(35)]
    facts = frames("DisjointClasses: " + ", ".join(names)).facts
    for index, one in enumerate(names):
        for other in names[index:]:
            assert all(holds(fact.event, {one, other}) for fact in facts) == (one == other)


def test_values_of_data_properties_have_their_consequences():
    found = frames("""
        DataProperty: id Characteristics: Functional Domain: Tagged Range: decimal
        DataProperty: ring SubPropertyOf: id
        DataProperty: unused Range: integer[>= 0, < 5]
        Individual: a Facts: ring 1, id 1.0  Individual: b Facts: id 2  Individual: c Facts: id "01"^^xsd:byte
    """)
    assert content(found)["types"] == {(name, atom("Tagged")) for name in "abc"}
    assert found.different == (("a", "b"), ("c", "b"))


def test_what_carries_no_logic_is_accepted(load):
    found = load(
        TURTLE
        + """<> a owl:Ontology ; :licence <http://example.org/a b> .
        :note a owl:AnnotationProperty ; rdfs:range xsd:string ; rdfs:subPropertyOf rdfs:comment .
        :A a owl:Class ; :note :B, "x"^^xsd:integer, "x"^^xsd:boolean ; :undeclared "text" ; :certainty "high" .
        :r rdfs:subPropertyOf owl:topObjectProperty . owl:topObjectProperty a owl:ObjectProperty .
        :n rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:int ; owl:withRestrictions ([ xsd:minInclusive 1 ]) ] .
        :n a owl:DatatypeProperty ."""
    )
    assert {key: value for key, value in content(found).items() if value} == {"classes": {"A"}}


def test_an_anonymous_individual_is_given_a_name(load):
    assert load(TURTLE + ":a :r [ a :A ] .").links == (("a", Role("r"), "_:1"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Class: A EquivalentTo: {a, b}", "ObjectOneOf"),
        ("Class: A SubClassOf: r value a", "ObjectHasValue"),
        ("Class: A SubClassOf: r Self", "ObjectHasSelf"),
        ("Class: A HasKey: r", "HasKey"),
        ("Class: A SubClassOf: age some xsd:integer", "data restriction"),
        ("Class: A SubClassOf: age some xsd:integer[> 3]", "DatatypeRestriction"),
        ("DataProperty: age Class: A SubClassOf: age min 1", "data restriction"),
        ("Class: A SubClassOf: owl:topObjectProperty some B", "owl:topObjectProperty"),
        ("Class: A SubClassOf: r min 1001", "cardinality 1001"),
        ("Class: A SubClassOf: ex:B", "prefix 'ex:' is not declared"),
        ("Class: A SubclasOf: B", "did you mean 'subclassof'"),
        ("Class: A Types: B", "does not belong"),
        ("Class: A SubClassOf: B C", "expected a comma"),
        ("ObjectProperty: r SubPropertyChain: r o r", "ObjectPropertyChain"),
        ("ObjectProperty: r Characteristics: Irreflexive", "IrreflexiveObjectProperty"),
        ("ObjectProperty: r DisjointWith: s", "DisjointObjectProperties"),
        ("ObjectProperty: r Characteristics: Transitive, InverseFunctional", "counting along r"),
        (
            "ObjectProperty: r Characteristics: Transitive SubPropertyOf: s Domain: s min 2",
            "counting along s",
        ),
        ("Individual: a Facts: not r b", "NegativePropertyAssertion"),
        ("Rule: A(?x) -> B(?x)", "SWRL"),
        ("DataProperty: n Range: xsd:byte Individual: a Facts: n 300", "outside the range"),
        ("DataProperty: n Range: integer[> 1] Individual: a Facts: n 3", "cannot be checked"),
        ("DataProperty: n Characteristics: Functional Individual: a Facts: n 1, n 2", "two values"),
        ('Individual: a Facts: n "x"^^xsd:integer', "not a value"),
        *(
            (f'Class: A SubClassOf: Annotations: certainty "{text}" B', cause)
            for text, cause in [("likely", "malformed"), ("0.5", "malformed"), ("0;1;1", "malformed")]
        ),
        ('Class: A SubClassOf: Annotations: certainty "0;1.5" B', "outside"),
        ('Class: A SubClassOf: Annotations: pronto:certainty "1;0" B', "reversed"),
        ('Class: A SubClassOf: Annotations: certainity "0;1" B', "did you mean 'certainty'"),
        ('Class: A EquivalentTo: Annotations: certainty "0;1" B', "certainty on EquivalentClasses"),
        ('Class: A Annotations: certainty "0;1" SubClassOf: B', "certainty on anything but an axiom"),
        ("Class: A SubClassOf: " + "r exactly 1 " * 40 + "B", "too large"),
        (FUNCTIONAL.format("SubClassOf(:A)"), "wrong number of arguments"),
        (FUNCTIONAL.format('SubClassOf(:A "B")'), "expected a class"),
        (FUNCTIONAL.format("HasKey(:A (:r) ())"), "HasKey"),
        (FUNCTIONAL.format("SubObjectPropertyOf(ObjectPropertyChain(:r :r) :r)"), "ObjectPropertyChain"),
        (FUNCTIONAL.format("SubClassOf(:A DataSomeValuesFrom(:n xsd:int))"), "DataSomeValuesFrom"),
        (
            OWL_XML.format('<AsymmetricObjectProperty><ObjectProperty IRI="r"/></AsymmetricObjectProperty>'),
            "Asymmetric",
        ),
        (TURTLE + ":A rdfs:subclassOf :B .", r":7: .*\(A, rdfs:subclassOf, B\) is not part"),
        (TURTLE + ":A a owl:Class ; :subClassOf :B .", "subClassOf is not declared"),
        (TURTLE + ":A owl:oneOf (:a) .", "ObjectOneOf"),
        (TURTLE + ":r owl:propertyChainAxiom (:r :r) .", "ObjectPropertyChain"),
        (TURTLE + ":A rdfs:subClassOf [ owl:someValuesFrom :B ] .", "lacks its owl:onProperty"),
        (TURTLE + ":A rdfs:subClassOf [ owl:complementOf :B, :C ] .", "is not part"),
        (TURTLE + ':A pronto:certainty "0;1" .', "certainty on anything but an axiom"),
        (TURTLE + ":A owl:unionOf _:l . _:l rdf:first :B ; rdf:rest _:l .", "rdf:List is cyclic"),
        (TURTLE + ":A rdfs:subClassOf _:x . _:x owl:complementOf _:x .", "blank node is cyclic"),
        (
            TURTLE
            + ":A rdfs:subClassOf _:n0 . _:n60 owl:complementOf :B ."
            + "".join(f" _:n{n} owl:unionOf (_:n{n + 1} _:n{n + 1}) ." for n in range(60)),
            "too large",
        ),
        (RDF_XML.format("<rdf:li/>"), "not valid RDF/XML"),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]>' + RDF_XML.format("&e;"), "external entity 'e'"),
        ('<!DOCTYPE r [<!ENTITY % e SYSTEM "other.txt"> %e;]>' + RDF_XML.format(""), "external entity 'e'"),
        ('<!DOCTYPE r SYSTEM "other.dtd">' + RDF_XML.format(""), "external DTD"),
        (
            '<!DOCTYPE r [<!ENTITY e0 "ha">'
            + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
            + "]>"
            + RDF_XML.format("&e12;"),
            "entity bomb",
        ),
        (f'<!DOCTYPE r [<!ENTITY e "{"a" * 9000}">]>' + RDF_XML.format("&e;" * 100_000), "entity bomb"),
        ("<html><body/></html>", "not an ontology"),
        ("a,b\n1,2\n", "not in any syntax"),
        ("", "empty"),
        (TURTLE, "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not a text file"),
    ],
    ids=lambda value: repr(value[-40:]),
)
def test_refusals_name_their_cause(load, text, cause):
    start = time.process_time()
    with pytest.raises(InputError, match=cause) as refusal:
        load(text)
    assert refusal.value.location.line
    assert time.process_time() - start < 1


def nested(depth):
    def around(before, core, after):
        return before * depth + core + after * depth

    some = '<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="#r"/><owl:someValuesFrom>'
    inner = around(
        some.removeprefix("<rdfs:subClassOf>"),
        '<owl:Class rdf:ID="B"/>',
        "</owl:someValuesFrom></owl:Restriction>",
    )
    element = around(
        '<ObjectSomeValuesFrom><ObjectProperty IRI="#r"/>', '<Class IRI="#B"/>', "</ObjectSomeValuesFrom>"
    )
    return {
        ".ofn": FUNCTIONAL.format(f"SubClassOf(:A {around('ObjectSomeValuesFrom(:r ', ':B', ')')})"),
        ".omn": "Class: A SubClassOf: " + around("r some (", "B", ")"),
        ".ttl": f"{TURTLE}:A rdfs:subClassOf {around('[ owl:onProperty :r ; owl:someValuesFrom ', ':B', ' ]')} .",
        ".rdf": RDF_XML.format(
            f'<owl:Class rdf:ID="A"><rdfs:subClassOf>{inner}</rdfs:subClassOf></owl:Class>'
        ),
        ".owx": OWL_XML.format(f'<SubClassOf><Class IRI="#A"/>{element}</SubClassOf>'),
    }


@each_syntax
def test_nesting_has_a_limit(load, suffix):
    assert load(nested(100)[suffix]).facts[0].event.depth == 102
    for depth in (101, 5000):
        with pytest.raises(InputError, match="nested too deeply"):
            load(nested(depth)[suffix])


@each_syntax
def test_a_truncated_file_is_refused(load, suffix):
    text = zoo(suffix).rstrip()
    with pytest.raises(InputError, match="truncated"):
        load(text[: text.index("0.9;")])
    for end in range(0, len(text), 13):
        # Between two statements of Turtle, and in many places in Manchester syntax, a cut leaves no trace.
        if suffix == ".omn" or (suffix == ".ttl" and re.search(r"\.\s*(#.*\s*)?$", text[:end])):
            continue
        with pytest.raises(InputError):
            load(text[:end])


@each_syntax
def test_a_damaged_file_raises_nothing_but_input_errors(load, suffix):
    chance, pieces = random.Random(suffix), re.findall(r"\w+|\W", zoo(suffix))
    for _ in range(int(os.environ.get("OWL_DAMAGE", 100))):
        damaged, at = list(pieces), chance.randrange(len(pieces))
        damaged[at : at + chance.choice([0, 1, 1, 3, 9])] = chance.choices(pieces, k=chance.randrange(2))
        with suppress(InputError):
            load("".join(damaged))


def importing(*addresses, name="main"):
    return f"Ontology: <http://example.org/{name}> {' '.join(f'Import: <{each}>' for each in addresses)} Class: {name}"


@pytest.mark.parametrize(
    "address",
    [
        "file:other.omn",
        "file:top/sub/other.omn",
        "local:other.omn",
        "../sub/other.omn",
        "http://example.org/inner",
    ],
)
def test_imports_are_found_nearby_and_may_be_cyclic(load, tmp_path, address):
    folder = tmp_path / "top" / "sub"
    folder.mkdir(parents=True)
    (folder / "other.omn").write_text(importing("http://example.org/main", "file:main.owl", name="inner"))
    (folder / "broken.owl").write_text("<inner")
    assert load(importing(address), "top/sub/main.owl").classes == ("main", "inner")


def test_a_catalog_says_where_an_import_is(load, tmp_path):
    load(importing(name="inner"), "far away/x.omn")
    (tmp_path / "catalog-v001.xml").write_text(
        '<catalog><group><uri name="http://example.org/y" uri="far%20away/x.omn"/></group></catalog>'
    )
    assert load(importing("http://example.org/y")).classes == ("main", "inner")


def test_a_worksheet_imports_from_its_own_folder(tmp_path):
    shutil.copy(ZOO.with_suffix(".rdf"), tmp_path)
    terms = manchester_terms('Import: "zoo.rdf"', str(tmp_path / "sheet.txt"))
    assert len(ontology_of(terms).constraints) == 3


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("file:absent.owl", "cannot find"),
        ("http://example.org/absent", "nothing is fetched"),
        ("file:.", "regular"),
    ],
)
def test_a_missing_import_is_named(load, address, cause):
    with pytest.raises(InputError, match=f"main.owl:1: .*{cause}"):
        load(importing(address))


@needs_pronto
def test_prontos_files_load_or_are_refused_for_a_reason():
    refused = {}
    for path in PRONTO.rglob("*"):
        if path.suffix in SUFFIXES:
            try:
                ontology_of(read_terms(path))
            except InputError as error:
                refused[path.name] = re.findall("not an ontology|draft|malformed", error.problem)
    assert refused == {
        "cg_test_event.xml": ["not an ontology"],
        "test_cg_brca.xml": ["not an ontology"],
        "cancer_cc_owl.owl": ["draft"],
        "people_pets_owl11.xml": ["draft"],
        "cancer_cc_old.owl": ["malformed"],
    }


@needs_pronto
def test_the_constraints_are_those_that_pronto_reads():
    for row in (PRONTO / "as_loaded_by_pronto.tsv").read_text().splitlines():
        file, listed = row.split("\t")
        expected = set()
        for who, event, given, low, high in re.findall(r"(\w+) \((\w+)\|(\w+)\)\[(.*?);(.*?)\]", listed):
            sides = between(atom(event), TRUE if given == "_TOP_" else atom(given), low, high)
            sides = (sides[0]._replace(relation="="),) if low == high else sides
            expected.add(Default(sides) if who == "generic" else About(who, Sentence(sides)))
        assert len(expected) == listed.count(";;") + 1
        assert set(ontology_of(read_terms(PRONTO / file)).constraints) == expected, file
