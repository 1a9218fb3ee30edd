"""`exact run`, `exact check` and `exact verify`."""

import io
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import exact.verify as checker
from exact.claims.workers import Workers
from exact.cli.jobs import CheckJob, Options, Report, RunJob
from exact.cli.macros import freshness, macros_of, named_values, require_names, require_replaceable
from exact.cli.worker import reports
from exact.core.errors import InputError, Location
from exact.core.files import STDIN, write_whole
from exact.render.data import VERSION
from exact.render.document import Paragraph
from exact.render.latex import fragment
from exact.render.text import inferred_atoms, summary
from exact.worksheet.worksheet import read_worksheet

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _seconds(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= 1e6:
        raise click.BadParameter("give a number of seconds above 0, and at most a million")
    return value


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--timeout", type=float, callback=_seconds, metavar="SECONDS", help="Limit each query or claim."
        ),
        click.option(
            "--require", type=click.Choice(["certified"]), help="Fail unless all evidence is this strong."
        ),
        click.option(
            "--certificates", type=_FOLDER, metavar="DIR", help="Write each certificate to a file here."
        ),
        click.option("--smtlib", type=_FOLDER, metavar="DIR", help="Write what was put to Z3 to files here."),
        click.option(
            "--macros",
            type=click.Path(dir_okay=False, path_type=Path),
            metavar="FILE",
            help="The named values as LaTeX macros: run writes them, and check compares them.",
        ),
        click.option("--latex", "as_latex", is_flag=True, help="Print a LaTeX fragment."),
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
    ):
        command = option(command)
    return command


def _options(given: dict[str, Any]) -> Options:
    if given["as_json"] and given["as_latex"]:
        raise InputError(None, "--json and --latex would share one output", "give one of them")
    return Options(**given)


def _say(text: str, options: Options) -> None:
    if options.as_latex:
        click.echo(fragment([Paragraph([click.unstyle(text).strip()], indented=False)]))
    elif not options.as_json:
        click.echo(text)


def _deliver(results: Iterable[Report], options: Options) -> list[Report]:
    delivered = []
    for report in results:
        for path, content in report.files.items():
            write_whole(path, content)
        if not options.as_json:
            click.echo(report.text)
        delivered.append(report._replace(text="", files=dict.fromkeys(report.files, "")))
    return delivered


def _draw_intervals(delivered: list[Report], folder: Path, stem: str) -> None:
    from exact.render.charts import MAX_ROWS, intervals

    found = [report.interval for report in delivered if report.interval]
    for page, start in enumerate(range(0, len(found), MAX_ROWS), 1):
        name = f"{stem}-intervals.svg" if page == 1 else f"{stem}-intervals-{page}.svg"
        intervals(dict(found[start : start + MAX_ROWS])).save(folder / name)
    if not (found or any(path.suffix == ".svg" for report in delivered for path in report.files)):
        click.echo("Nothing here can be drawn: see the manual's page on pictures.", err=True)


def _finish(delivered: list[Report], options: Options, key: str, **more: Any) -> None:
    if options.as_json:
        click.echo(json.dumps({"version": VERSION, **more, key: [report.data for report in delivered]}))
    sys.exit(0 if all(report.fine for report in delivered) else 1)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exact-credal", prog_name="exact")
def cli() -> None:
    """Exact, certified answers for imprecise probability and probabilistic logic.

    Exit status: 0 fine; 1 an expectation or requirement missed, an answer unknown, or a
    certificate rejected; 2 bad input, or nothing to check.
    """


@cli.command()
@click.argument("file")
@click.option(
    "-q", "--query", "queries", multiple=True, metavar="QUERY", help="Ask this too, after the last line."
)
@_shared_options
@click.option("--pictures", type=_FOLDER, metavar="DIR", help="Draw what can be drawn, in SVG files here.")
def run(file: str, queries: tuple[str, ...], **given: Any) -> None:
    """Answer the queries of a worksheet. FILE may be - for standard input."""
    options = _options(given)
    job = RunJob(
        read_worksheet(None if file == "-" else Path(file)), STDIN if file == "-" else file, queries, options
    )
    results, space = reports(job), job.sheet.space
    if job.sheet.is_empty:
        raise InputError(
            Location(job.name, 1, 1), "this worksheet is empty", "write some sentences, and a query"
        )
    if options.macros:
        require_names(job)
        require_replaceable(options.macros)
    inferred = {} if space.declared else {"atoms": [variable.name for variable in space.grid.variables]}
    if space.grid.variables and inferred:
        _say(inferred_atoms(space), options)
    if space.grid.ontology.classes:
        inferred = {"atoms": [variable.name for variable in space.grid.variables]}
    if not job.sheet.items:
        click.echo("There is no query. Add a line such as '? consistent', or pass -q consistent.", err=True)
    delivered = _deliver(results, options)
    if options.pictures:
        _draw_intervals(delivered, options.pictures, job.stem)
    if options.macros and (macros := macros_of(delivered)):
        write_whole(options.macros, macros)
    elif options.macros:
        click.echo(f"A named value is unknown, so {options.macros} is not written.", err=True)
    _finish(delivered, options, "answers", **inferred)


@cli.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]...")
@click.option(
    "-k", "patterns", multiple=True, metavar="TEXT", help="Judge only the claims whose id contains this."
)
@_shared_options
@click.option(
    "--jobs", type=int, metavar="N", help="Share a long sweep among N processes. Default: one a core."
)
@click.option("--cluster", metavar="ADDRESS", help="Run sweeps on the dask scheduler at this address.")
@click.option(
    "--checkpoints", type=_FOLDER, metavar="DIR", help="Save sweeps' progress here, and resume from it."
)
@click.option("--hypotheses/--no-hypotheses", default=True, help="Say which hypotheses a proved claim needs.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Also write the verdicts as one web page.",
)
def check(paths: tuple[Path, ...], patterns: tuple[str, ...], **given: Any) -> None:
    """Judge claims in Python files, and worksheets' expectations. With no PATH, the bundled papers."""
    options = _options(given)
    Workers(options.jobs, options.cluster).require_reachable()
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(Location(str(options.report)), "the report is in HTML", "end its name in .html")
    named = options.macros and named_values(paths, options)
    delivered = _deliver(reports(CheckJob(paths, patterns, options)), options)
    if options.macros and named:
        delivered += _deliver([freshness(named, options.macros, options)], options)
    if options.report:
        from exact.render.report import page

        write_whole(options.report, page([report.entry for report in delivered if report.entry]))
    verdicts = [report.data["verdict"] for report in delivered]
    _say(summary(verdicts, sum(not report.fine for report in delivered)), options)
    _finish(delivered, options, "claims")


@cli.command()
@click.argument("certificates", nargs=-1, required=True, metavar="CERTIFICATE...")
def verify(certificates: tuple[str, ...]) -> None:
    """Recheck certificates, and print the statement that each one proves."""
    sys.exit(checker.main(certificates))


def main() -> None:
    # FLINT and HiGHS do not return for a signal, so Ctrl-C simply ends the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The matrices are small, so more threads would only cost time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # After Ctrl-C or a timeout, joblib's helper process would warn of the locks that it clears away.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="exact")
    except InputError as error:
        click.echo(str(error), err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(
            f"{error.filename or 'exact'}: error: {error.strerror}\n  fix: check the path and the disk",
            err=True,
        )
        sys.exit(2)
