"""What `run` and `check` have to do, as tasks that this process or a worker can carry out."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from exact.claims.claim import UNKNOWN, Claim
from exact.claims.discovery import declares_claims
from exact.claims.judge import Judgement, judge
from exact.claims.loading import load_claims
from exact.core.errors import InputError, Location, Unknown, suggestion
from exact.core.files import file_name
from exact.credal.answers import Bounds
from exact.credal.certificates import Backing
from exact.render.data import judgement_data, reply_data
from exact.render.document import Block, Paragraph, Strong
from exact.render.latex import fragment
from exact.render.layout import document, reply_document
from exact.render.macros import definitions
from exact.render.text import judgement_text, reply_text
from exact.worksheet.plan import Item
from exact.worksheet.worksheet import Reply, Worksheet, claim_id, judgement_of, read_worksheet, reply_to

if TYPE_CHECKING:
    from exact.render.report import Entry


class Options(NamedTuple):
    as_json: bool
    timeout: float | None
    require: str | None
    certificates: Path | None
    smtlib: Path | None = None
    jobs: int | None = None
    cluster: str | None = None
    checkpoints: Path | None = None
    hypotheses: bool = True
    as_latex: bool = False
    macros: Path | None = None
    report: Path | None = None
    pictures: Path | None = None


class Report(NamedTuple):
    """What to show for one task, and the files to write."""

    data: dict[str, Any]
    text: str
    fine: bool
    files: dict[Path, str]
    # The definitions of a named value, for `--macros`. None if the value is unknown.
    macros: str | None = ""
    # The claim's part of `--report`, and the query's interval for `--pictures`.
    entry: Entry | None = None
    interval: tuple[str, Bounds] | None = None


class Undrawn(NamedTuple):
    """A report that lacks only its pictures. It stands if the worker is stopped while it draws them."""

    report: Report


on_undrawn: ContextVar[Callable[[Undrawn], None]] = ContextVar("on_undrawn", default=lambda _: None)


class Task(NamedTuple):
    label: str
    run: Callable[[], Report]
    # The report for when the task had to be stopped from outside.
    abandon: Callable[[str], Report]


def _exports(options: Options, name: str, backing: Backing) -> dict[Path, str]:
    files = {}
    if options.certificates and backing.certificate:
        files[options.certificates / f"{name}.json"] = json.dumps(backing.certificate) + "\n"
    if options.smtlib and backing.smtlib:
        files[options.smtlib / f"{name}.smt2"] = backing.smtlib
    return files


def _unmet(options: Options, evidence: str | None) -> str:
    return (
        f"    REQUIRED {options.require}, but this is not\n"
        if options.require not in (None, evidence)
        else ""
    )


def _typeset(blocks: list[Block], unmet: str) -> str:
    return fragment(blocks + [Paragraph([Strong(unmet.strip())])] * bool(unmet))


def judgement_report(judgement: Judgement, options: Options) -> Report:
    files: dict[Path, str] = {}
    for number, backing in enumerate(judgement.backings, 1):
        files |= _exports(options, f"{file_name(judgement.id)}-{number}", backing)
    unmet = _unmet(options, judgement.evidence)
    data = judgement_data(judgement) | ({"files": list(map(str, files))} if files else {})
    text = _typeset(document(judgement), unmet) if options.as_latex else judgement_text(judgement) + unmet
    report = Report(data, text, judgement.as_expected and not unmet, files)
    if options.report:
        from exact.render.report import entry, illustrated

        plain = entry(judgement, unmet.strip())
        report = report._replace(entry=plain)
        if judgement.witness:
            on_undrawn.get()(Undrawn(report))
            report = report._replace(entry=illustrated(plain, judgement.witness))
    return report


@dataclass
class RunJob:
    text: str
    name: str
    queries: Sequence[str]
    options: Options
    only_named: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def sheet(self) -> Worksheet:
        return Worksheet(self.text, name=self.name, queries=self.queries)

    @property
    def stem(self) -> str:
        return file_name(Path(self.name).stem)

    def tasks(self) -> list[Task]:
        items = enumerate(self.sheet.items, 1)
        return [self._task(number, item) for number, item in items if item.query.id or not self.only_named]

    def _task(self, number: int, item: Item) -> Task:
        return Task(
            item.query.text,
            lambda: self._report(number, item, reply_to(item)),
            lambda why: self._report(number, item, Reply(item.query, Unknown(why))),
        )

    def _report(self, number: int, item: Item, reply: Reply) -> Report:
        options, name = self.options, f"{self.stem}-{number}"
        files = _exports(options, name, reply.backing)
        data = reply_data(reply, self.name) if options.as_json else {}
        data |= {"certificate" if path.suffix == ".json" else "smtlib": str(path) for path in files}
        unmet = _unmet(options, reply.evidence)
        if options.as_latex:
            text = _typeset(reply_document(reply, item.headings, self.name), unmet)
        else:
            text = "" if options.as_json else reply_text(reply, item.headings, self.name) + unmet
        named = options.macros and item.query.id
        macros = "" if not named else definitions(reply) if reply.known else None
        report = Report(data, text, reply.fine and not unmet, files, macros)
        if options.pictures:
            from exact.render.pictures import interval_of, pictures_of

            report = report._replace(interval=interval_of(number, reply))
            on_undrawn.get()(Undrawn(report))
            for k, each in enumerate(pictures_of(item, reply), 1):
                report.files[options.pictures / (f"{name}.svg" if k == 1 else f"{name}-{k}.svg")] = each.svg
        return report


def bundled_papers() -> Path:
    """A wheel has the proofs inside the package, and a checkout has them beside it."""
    package = Path(__file__).resolve().parents[1]
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for each in sorted(path.iterdir()):
        if each.is_dir():
            ignored = each.name.startswith((".", "__")) or each.is_symlink() or (each / "pyvenv.cfg").exists()
            yield from () if ignored else _files(each)
        # In a folder, only Python that declares claims is run.
        elif each.suffix.lower() == ".exact" or (
            each.suffix == ".py" and declares_claims(each, surely=False)
        ):
            yield each


@dataclass
class CheckJob:
    paths: Sequence[Path]
    patterns: Sequence[str]
    options: Options

    def tasks(self) -> list[Task]:
        paths = self.paths or [bundled_papers()]
        tasks: list[Task] = []
        origins: dict[str, object] = {}
        for file in {file.resolve(): file for path in paths for file in _files(path)}.values():
            for location, task in self._file_tasks(file):
                # A file that two others import, or include, declares its claims twice.
                origin = (Path(location.file).resolve(), location.line)
                if task.label in origins and origins[task.label] != origin:
                    raise InputError(
                        location, f"the id '{task.label}' is used twice", "give each claim its own"
                    )
                if task.label not in origins or file.suffix != ".py":
                    tasks.append(task)
                origins[task.label] = origin
        if not tasks and self.options.macros:
            return []
        if not tasks:
            fix = "add a function with @claim, or a query that ends in 'expect VALUE'"
            raise InputError(
                Location(str(paths[0]), *(() if paths[0].is_dir() else (1, 1))),
                "there is nothing to check",
                fix,
            )
        chosen = [task for task in tasks if any(pattern in task.label for pattern in self.patterns or [""])]
        if not chosen:
            fix = suggestion(self.patterns[0], origins, "leave out -k to see every id")
            raise InputError(None, f"no claim's id contains '{self.patterns[0]}'", fix)
        return chosen

    def _file_tasks(self, file: Path) -> Iterator[tuple[Location, Task]]:
        if file.suffix == ".py":
            for claim in load_claims(file):
                code = claim.function.__code__
                task = Task(claim.id, partial(self._judge, claim), partial(self._abandon, claim))
                yield Location(code.co_filename, code.co_firstlineno, 1), task
            return
        for item in Worksheet(read_worksheet(file), name=str(file)).items:
            if item.query.expected:
                task = Task(claim_id(item.query), partial(self._expect, item), partial(self._expect, item))
                yield item.query.location, task

    def _judge(self, claim: Claim) -> Report:
        options = self.options
        return self._report(
            judge(
                claim,
                jobs=options.jobs,
                cluster=options.cluster,
                checkpoints=options.checkpoints,
                hypotheses=options.hypotheses,
            )
        )

    def _abandon(self, claim: Claim, why: str) -> Report:
        return self._report(Judgement(claim.id, UNKNOWN, claim.expected, why, statement=claim.statement))

    def _expect(self, item: Item, why: str | None = None) -> Report:
        return self._report(judgement_of(item, Reply(item.query, Unknown(why)) if why else reply_to(item)))

    def _report(self, judgement: Judgement) -> Report:
        return judgement_report(judgement, self.options)
