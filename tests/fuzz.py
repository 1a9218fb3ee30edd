"""Fuzzes one reader with atheris: `python tests/fuzz.py READER FOLDER [LIBFUZZER OPTION]...`.

A reader may refuse its input. Any other exception, or seconds spent on one input, is a fault. FOLDER keeps the
corpus, and each input that fails, in a file named `fault-...`.
"""

import hashlib
import json
import random
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["exact"]):
    # These are imported on first use, which would be too late to measure their coverage.
    import exact.formats.bif
    import exact.formats.owl.triples
    import exact.formats.table  # noqa: F401
    from exact.core.errors import InputError, NoAnswer
    from exact.verify import Rejected, verify
    from exact.worksheet.worksheet import Worksheet

ROOT = Path(__file__).resolve().parents[1]
READERS = ("exact", "bif", "pcnf", "pcl", "prsat", "csv", "json", "ofn", "omn", "owx", "rdf", "ttl")
TYPED = {
    "pcnf": ["c two atoms\np pcnf 3 2 2 2\na 1 0.25\na 2 0.5\n1 -2 0\n-2 3 0\n%\n"],
    "pcl": ["(fly|bird && !penguin)[0.9]\n(bird)[0.5d] // a\n(a => b ^^ c <=> +|-)[1]\n"],
    "prsat": ["Pr(A > B) = 1 % a\nPr(-A v (B <> C)) >= Pr(A & B | C)^2 / 3\n~(Pr(A) != 1/2) v Pr(B) < 1\n"],
    "bif": [
        'probability (b | a) { default 0.333, 0.667; ("x y") 1, 0; } /* c */\n'
        'variable a { type discrete[2] { "x y" z }; property p = "q;"; }\n'
        "variable b { type discrete [ 2 ] { 0, 1 }; } probability (a) { table 1e-1 .9; } // d\n"
    ],
    "csv": ['Title\n\n"a";b;Freq\n"x;y";1,5;2\n?;NA;3\nTotal;;5\n', "sep=,\n,a,b\n1,$5,10%\n2,1e3,\n"],
}
TOKEN = re.compile(r'"[^"\n]*" ?|[\w.]+ ?|\W')
AWKWARD = [
    "1e9999",
    "1e-9999",
    "1/0",
    "^100",
    "^-1",
    "^0",
    "0,5",
    "-0",
    '""',
    "()",
    "{}",
    "[]",
    "²",
    "٣",
    "\xa0",
]


def seeds(reader):
    if reader == "json":
        return [x for file in ROOT.glob("tests/stored/*.jsonl") for x in file.read_text("utf-8").splitlines()]
    texts = [
        file.read_text("utf-8") for x in ("examples", "tests") for file in ROOT.glob(f"{x}/**/*.{reader}")
    ]
    if reader == "exact":
        manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
        texts += re.findall(r"^```exact.*?\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    # Changes to comments would find nothing.
    return [re.sub(r"(?m)^#.*\n", "", text) for text in texts] + TYPED.get(reader, [])


def read(path):
    if path.suffix != ".json":
        # Some sentences are found to be inconsistent as they are read.
        with suppress(InputError, NoAnswer):
            Worksheet.open(path)
        return
    try:
        certificate = json.loads(path.read_bytes())
    except ValueError, RecursionError:
        return
    with suppress(Rejected):
        verify(certificate)


def mutator(texts):
    """Changes to single bytes seldom get past the tokeniser, so most changes are to whole tokens and lines."""
    tokens = sorted({token for text in texts for token in TOKEN.findall(text)})
    lines = [line + "\n" for text in texts for line in text.splitlines() if len(line) < 200] or tokens

    def mutate(data, size, seed):
        chance, parts = random.Random(seed), TOKEN.findall(data.decode(errors="replace"))
        if not parts or chance.random() < 0.25:
            return atheris.Mutate(data, size)
        at, start = chance.randrange(len(parts)), chance.randrange(len(parts))
        if (ends := [i for i, part in enumerate(parts) if "\n" in part]) and chance.random() < 0.25:
            parts.insert(chance.choice(ends) + 1, chance.choice(lines))
        else:
            copied = "".join(parts[start : start + chance.randrange(6)])
            new = chance.choice([copied, chance.choice(tokens), chance.choice(AWKWARD)])
            parts[at : at + chance.choice([0, 1, 1, 1, 3])] = [new]
        return "".join(parts).encode()[:size]

    return mutate


def main(reader, folder, *options):
    folder, texts = Path(folder), seeds(reader)
    corpus, dictionary, path = folder / reader, folder / f"{reader}.dict", folder / f"input.{reader}"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (corpus / f"seed-{number}").write_bytes(text.encode())
    words = {word for text in texts for word in re.findall(r"[A-Za-z-]{2,20} ?|[^\w\s]{1,3}", text)}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted({*words, *AWKWARD}))
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    seen = set()

    def try_one(data):
        path.write_bytes(data)
        try:
            read(path)
        except Exception as error:
            # One report for each place, so that a run goes on to the next fault.
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__} at {place.filename}:{place.lineno}") not in seen:
                seen.add(kind)
                fault = folder / f"fault-{hashlib.sha256(kind.encode()).hexdigest()[:8]}.{reader}"
                fault.write_bytes(data)
                print(f"FAULT {fault}: {kind}", flush=True)

    limits = ["-max_total_time=60", "-timeout=3", "-rss_limit_mb=1024", "-max_len=4096"]
    files = [f"-dict={dictionary}", f"-artifact_prefix={folder}/fault-", str(corpus)]
    atheris.Setup([sys.argv[0], *limits, *options, *files], try_one, custom_mutator=mutator(texts))
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in READERS:
        sys.exit(f"{__doc__}\nREADER is one of: {', '.join(READERS)}")
    main(*sys.argv[1:])
