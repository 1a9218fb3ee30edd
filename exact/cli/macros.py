"""`--macros`: writing a worksheet's named values for a paper, and checking that they are up to date."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from exact.claims.claim import REFUTED, REPRODUCED, UNKNOWN
from exact.claims.judge import Judgement
from exact.cli.jobs import Options, Report, RunJob, judgement_report
from exact.cli.worker import reports
from exact.core.errors import InputError, Location
from exact.core.files import read_text
from exact.render.macros import HEADER, differences, macro_file
from exact.worksheet.worksheet import read_worksheet


def require_names(job: RunJob) -> None:
    seen = set()
    for query in (item.query for item in job.sheet.items if item.query.id):
        if query.id in seen:
            raise InputError(query.location, f"the id '{query.id}' is used twice", "give each value its own")
        seen.add(query.id)
    if not seen:
        fix = "name a value, as in: ? P(rain) as rain"
        raise InputError(Location(job.name, 1, 1), "there is no named value to make a macro of", fix)


def require_replaceable(path: Path) -> None:
    """A slip on the command line must not cost the paper itself."""
    if path.exists() and not (path.is_file() and read_text(path).strip()[: len(HEADER)] in ("", HEADER)):
        fix = "give --macros another file, or remove this one first"
        raise InputError(Location(str(path)), "this is not a file of macros, so it is not replaced", fix)


def macros_of(delivered: Sequence[Report]) -> str | None:
    """Return the whole file, or None if a named value is unknown."""
    defined = [report.macros for report in delivered]
    return None if None in defined else macro_file(filter(None, defined))


def named_values(paths: Sequence[Path], options: Options) -> RunJob:
    if len(paths) != 1 or paths[0].is_dir() or paths[0].suffix == ".py":
        fix = "write, say: exact check paper.exact --macros values.tex"
        raise InputError(None, "--macros is checked against one worksheet", fix)
    quiet = Options(
        as_json=True, timeout=options.timeout, require=None, certificates=None, macros=options.macros
    )
    job = RunJob(read_worksheet(paths[0]), str(paths[0]), (), quiet, only_named=True)
    require_names(job)
    return job


def freshness(job: RunJob, path: Path, options: Options) -> Report:
    """Judge the claim that the file is what `run` would write now."""
    about: dict[str, Any] = {"statement": f"{path} holds the named values of {job.name}."}
    wanted = macros_of(list(reports(job)))
    if wanted is None:
        judgement = Judgement(str(path), UNKNOWN, REPRODUCED, "a named value is unknown", **about)
    elif faults := differences(read_text(path), wanted) if path.exists() else [f"{path} is missing"]:
        remedy = "To write it: " + shlex.join(["exact", "run", job.name, "--macros", str(path)])
        witness = "".join(f"# {fault}\n" for fault in faults)
        judgement = Judgement(
            str(path), REFUTED, REPRODUCED, "this file", "computed", witness, remark=remedy, **about
        )
    else:
        judgement = Judgement(str(path), REPRODUCED, REPRODUCED, "this file", "computed", **about)
    return judgement_report(judgement, options._replace(require=None))
