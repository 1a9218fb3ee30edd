"""Carries out tasks, under `--timeout` in a worker that can be killed: FLINT and HiGHS may not return."""

import gc
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, Any

from exact.claims.workers import on_progress
from exact.cli.jobs import CheckJob, Report, RunJob, Task, Undrawn, on_undrawn
from exact.cli.progress import progress
from exact.core.deadline import time_limit
from exact.core.errors import InputError

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Job = RunJob | CheckJob

# How long a worker has to notice its own deadline, which keeps what it has worked out so far.
_GRACE = 0.5
# Each lane loads every claim, so more would gain little.
_MOST_LANES = 4


def _tasks(job: Job) -> list[Task]:
    # Whatever a claim prints must not mix with the JSON.
    with redirect_stdout(sys.stderr):
        return job.tasks()


def _run(task: Task, seconds: float | None) -> Report:
    with redirect_stdout(sys.stderr), time_limit(seconds):
        return task.run()


def reports(job: Job) -> Iterator[Report]:
    """Check the input at once, and then yield each task's report."""
    tasks = _tasks(job)

    def each() -> Iterator[Report]:
        worker = _Worker(job)
        try:
            for index, task in enumerate(tasks):
                with progress(f"{index + 1} of {len(tasks)}: {task.label}"):
                    seconds = job.options.timeout
                    report = _run(task, None) if seconds is None else worker.run(index, task, seconds)
                yield report
        finally:
            worker.stop()

    def in_lanes(job: CheckJob) -> Iterator[Report]:
        from concurrent.futures import ThreadPoolExecutor

        from joblib import cpu_count

        alone = replace(job, options=job.options._replace(jobs=1))
        count = min(job.options.jobs or cpu_count(), _MOST_LANES)
        idle, threads = deque(_Worker(alone) for _ in range(count)), ThreadPoolExecutor(count)

        def run(index: int, task: Task) -> Report:
            worker = idle.pop()
            try:
                return worker.run(index, task, job.options.timeout)
            finally:
                idle.append(worker)

        try:
            futures = [threads.submit(run, index, task) for index, task in enumerate(tasks)]
            for index, (task, future) in enumerate(zip(tasks, futures, strict=True)):
                with progress(f"{index + 1} of {len(tasks)}: {task.label}"):
                    report = future.result()
                yield report
        finally:
            threads.shutdown(cancel_futures=True)
            for worker in idle:
                worker.stop()

    # The bundled claims are many, short and known not to interfere, so cores take whole claims.
    if isinstance(job, CheckJob) and not (job.paths or job.patterns or job.options.cluster):
        return each() if job.options.jobs == 1 else in_lanes(job)
    return each()


def _serve(job: Job, pipe: Any, thresholds: tuple[int, int, int]) -> None:
    import os
    import threading
    from importlib import import_module
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(*thresholds)
    threading.Thread(target=follow_parent, daemon=True).start()
    tasks = _tasks(job)
    # Loading the solvers should not count against the first query.
    import_module("exact.solve.proposal")
    on_progress.set(pipe.send)
    on_undrawn.set(pipe.send)
    pipe.send(None)
    try:
        while True:
            try:
                pipe.send(_run(tasks[pipe.recv()], job.options.timeout))
            except InputError as error:
                pipe.send(error)
    except EOFError, BrokenPipeError:
        return


class _Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.process: BaseProcess | None = None

    def _start(self) -> None:
        from multiprocessing import get_context

        context = get_context("spawn")
        self.pipe, theirs = context.Pipe()
        # A daemon could not start a sweep's workers.
        self.process = context.Process(target=_serve, args=(self.job, theirs, gc.get_threshold()))
        self.process.start()
        theirs.close()
        self.pipe.recv()

    def run(self, index: int, task: Task, seconds: float | None) -> Report:
        why, undrawn = "out of time", None
        try:
            if self.process is None:
                self._start()
            self.pipe.send(index)
            until = seconds and monotonic() + seconds + _GRACE
            while self.pipe.poll(until and max(0, until - monotonic())):
                report: Report | Undrawn | InputError | int = self.pipe.recv()
                if isinstance(report, InputError):
                    raise report
                if isinstance(report, Report):
                    return report
                if isinstance(report, Undrawn):
                    undrawn = report.report
                else:
                    on_progress.get()(report)
        except EOFError, OSError:
            why = "the worker process ended, perhaps for lack of memory"
        self.stop()
        return undrawn or task.abandon(why)

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None
