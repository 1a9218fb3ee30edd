"""Reruns the benchmarks, and rewrites the table in docs/performance.md: whole, or not at all."""

import re
import subprocess
import sys
from pathlib import Path

from timing import parser

FOLDER = Path(__file__).resolve().parent
PAGE = FOLDER.parent / "docs" / "performance.md"
HEAD = (
    "| group | feature and input | time | peak memory | fastest peer | ratio | notes |\n"
    + "| --- " * 7
    + "|\n"
)
TABLE = re.compile(re.escape(HEAD) + r"((?:\|.*\n)*)")


def groups():
    paths = sorted(FOLDER.glob("*.py"))
    return [path.stem for path in paths if path.read_text(encoding="utf-8").rstrip().endswith(" main(rows)")]


def by_task(lines):
    return {line.split(" | ")[1]: line for line in lines}


def rerun(group, options):
    """Return a group's lines of the table, and what it lacked. A process of its own starts with nothing cached."""
    command = [sys.executable, "-Xutf8", FOLDER / f"{group}.py", f"--seed={options.seed}"]
    command += [f"--data={options.data.resolve()}"] * bool(options.data) + ["--tiny"] * options.tiny
    lines, missing = [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stdout:
            print(f"{group}: {line}", end="", flush=True)
            if line.startswith("| "):
                lines.append(f"| {group} {line}")
            elif line.startswith("missing: "):
                missing.append(line.removeprefix("missing: ").strip())
    if process.returncode:
        sys.exit(f"{group} failed, so {PAGE.name} is as it was")
    return lines, missing


def rewritten(page, results):
    table = TABLE.search(page)
    rows = {group: [] for group in groups()}
    for line in table[1].splitlines(keepends=True):
        rows.get(line.split()[1], []).append(line)
    for group, (lines, missing) in results.items():
        rows[group] = (by_task(rows[group] if missing else []) | by_task(lines)).values()
    return (
        page[: table.start(1)]
        + "".join(line for lines in rows.values() for line in lines)
        + page[table.end() :]
    )


def report():
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=groups(), default=groups(), metavar="NAME")
    options = arguments.parse_args()
    if options.data and not options.data.is_dir():
        arguments.error(f"{options.data} is not a folder")
    if not TABLE.search(PAGE.read_text(encoding="utf-8")):
        sys.exit(f"{PAGE} has no table that starts:\n{HEAD}")
    results = {group: rerun(group, options) for group in options.only}
    # Read again, since the text may have been edited meanwhile.
    page = rewritten(PAGE.read_text(encoding="utf-8"), results)
    if options.tiny:
        print(f"these sizes are only a trial, so {PAGE.name} is as it was")
        return
    draft = PAGE.with_suffix(".draft")
    draft.write_text(page, encoding="utf-8")
    draft.replace(PAGE)
    print(f"rewrote the table in {PAGE.name}")
    for group, (_, missing) in results.items():
        for what in missing:
            print(f"{group}: the rows that need {what} are kept as they were")


if __name__ == "__main__":
    report()
