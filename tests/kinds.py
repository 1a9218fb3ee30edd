"""Worksheets with every kind of answer, each with a misprint and its correction, and awkward names."""

AWKWARD = [
    "a_b",
    "50%",
    r"\input{x}",
    "$",
    "#",
    "~^",
    "café",
    "Жук",
    "ε",
    "<b>&",
    "}",
    "[1]",
    "a--b",
    r"\(x\)",
]
QUOTED = " ".join(f'"{name}"' for name in AWKWARD)

SHEETS = {
    "sets": """
        atoms q r
        P(q) >= 0.6
        save prior
        ? P(not q)   printed 0.5 expect [0, 2/5] as bounds
        ? E(4*[q] - [r] | q or r)   printed 1 expect [7/5, 4] as gamble
        ? consistent   printed false expect true as consistent
        ? entails P(r) > 0.1   printed true expect false as entails
        ? possible P(q) < 1/2   printed true expect false as possible
        ? maxent   printed (1, 0, 0, 0) expect (0.3, 0.3, 0.2, 0.2) as maxent
        ? table   printed q: 1 expect q: [3/5, 1] as table
        ? moebius   printed q: 1 expect q: 3/5, true: 2/5 as moebius
        ? monotone 2   printed false expect true as monotone
        ? P(q and false | false)   printed 0 expect undefined as undefined
        revise by q xor r
        ? why P(q and not r)   printed 1 expect [3/10, 1] as why
        ? vertices   printed (0, 1, 0, 0) expect (0, 1, 0, 0), (0, 0.3, 0.7, 0) as vertices
        ? boundary   printed (0, 1, 0, 0) expect (0, 1, 0, 0), (0, 0.3, 0.7, 0) as boundary
        ? base   printed P(q) = 1 expect P(q xor r) = 1, P(q) >= 0.3 as base
        ? compare prior   printed equal expect incomparable as compare
    """,
    "conflict": """
        P(a) >= 0.8
        P(b | a) >= 0.9
        P(b) <= 0.5
        ? why consistent   printed true expect false as book
        ? P(b)   printed 0.5 expect inconsistent as none
        ? repair   printed 0 expect 11/50 as repair
        ? conflicts   printed 2 expect 1 as conflicts
    """,
    "defaults": """
        fact penguin -> bird
        default P(fly | bird) >= 0.9
        default P(fly | penguin) <= 0.05
        ? zpartition   printed 2 expect 1, 1 as layers
        ? lex P(fly | penguin)   printed 1 expect [0, 0.05] as lex
        ? why lex P(fly | penguin)
    """,
    "irrational": """
        outcomes 1 2 3
        E([1] + 2*[2] + 3*[3]) = 2.5
        ? maxent   printed about (0.2, 0.3, 0.5) expect about (0.116, 0.268, 0.616) as row
        revise by true using maxent
        ? P(1)   printed about 0.2 expect about 0.116 as irrational
    """,
    "parameters": """
        atoms q r
        parameter e in (0, 1/2)
        P(q) >= 3/5 + e
        P(r) >= 1 - 2*e
        ? P(q and r) as pieces
        ? P(q | r)
        ? when P(q) >= 4/5 as condition
    """,
    "choices": """
        P(rain) in [0.2, 0.5]
        P(rain and cold) <= 0.9
        act "go 50%" = 5*[not rain]
        act stay_in = 3
        ? best maximin   printed "go 50%" expect stay_in as best
        ? coherent   printed true expect false as coherent
    """,
    "sources": """
        network "ward.bif"
        ? dependencies
        ? explanation given cough = yes   printed flu = no expect flu = yes as explanation
        ? contexts maximizing P(flu = yes | cough = yes) top 2
    """,
    "names": f"""
        variable x_1: {QUOTED}
        P(x_1 = "50%") >= 50%
        P(not x_1 = "$") < 9/10
        # {" ".join(AWKWARD)}
        ? why P(x_1 in {{"#", "Жук", "\\input{{x}}"}})   expect [0, 2/5) as a_b.1-é
        ? vertices as vertices_2
        ? base as base_2
    """,
}
WARD = """network ward {}
variable flu { type discrete [2] { yes, no }; }
variable cough { type discrete [2] { yes, no }; }
probability (flu) { table 0.4, 0.6; }
probability (cough | flu) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }
"""


def write_sheets(shell):
    shell.write("ward.bif", WARD)
    return [shell.folder / shell.write(f"{name}.exact", text) for name, text in SHEETS.items()]
