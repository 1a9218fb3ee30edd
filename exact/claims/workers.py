"""Shares a sweep among processes: joblib's on this machine, or those of a dask cluster."""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from exact.claims.reach import library_digest, packed
from exact.claims.sweep import Plan, Sweeper, Tally, described
from exact.core.deadline import time_left, time_limit
from exact.core.errors import InputError

if TYPE_CHECKING:
    from exact.claims.checkpoint import Checkpoints

# Starting workers takes most of a second, so a sweep first runs here for this long.
PATIENCE = 1.0
# The seconds that a stretch should take: many times the cost of sending it, and little to lose.
_STRETCH = 0.25
_MOST_DEATHS = 3

# Is told how many cases have been covered.
on_progress: ContextVar[Callable[[int], object]] = ContextVar("on_progress", default=int)


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and 1 <= self.jobs <= 1024):
            raise InputError(None, f"there cannot be {self.jobs!r} jobs", "give a number from 1 to 1024")
        if self.jobs is not None and self.cluster is not None:
            raise InputError(None, "there is both a number of jobs and a cluster", "leave one out")

    def require_reachable(self) -> None:
        if self.cluster is not None:
            with _connected(self.cluster):
                pass


def sweep(sweeper: Sweeper, workers: Workers, checkpoints: Checkpoints | None = None) -> Tally:
    """Try the planned cases until one ends the sweep. The tally is the same whoever does the work."""
    plan, saved = sweeper.plan, monotonic()
    tally = checkpoints.load(plan) if checkpoints else Tally(plan.start)
    with closing(_stretches(sweeper, workers, tally)) as stretches:  # type: ignore[type-var]
        for stretch in stretches:
            if not tally.leads_to(stretch):
                if checkpoints:
                    checkpoints.discard()
                return replace(
                    tally, ending="unknown", reason="a domain does not list its members alike each time"
                )
            tally.add(stretch)
            on_progress.get()(tally.position)
            if checkpoints and (tally.ending or monotonic() > saved + 1):
                checkpoints.save(plan, tally)
                saved = monotonic()
            if tally.ending:
                break
    return tally


def _stretches(sweeper: Sweeper, workers: Workers, tally: Tally) -> Iterator[Tally]:
    """Yield the stretches in order, each from where the caller's `tally` has come to."""
    until, first = monotonic() + PATIENCE, tally.position
    while workers.cluster is None and (workers.jobs == 1 or monotonic() < until):
        yield sweeper.stretch(tally.position, seconds=_STRETCH)
    size = max(1, int((tally.position - first) * _STRETCH / max(PATIENCE, _STRETCH)))
    try:
        yield from _shared(sweeper, workers, tally, size)
    except _Unsendable as error:
        if workers.cluster is not None:
            problem = f"'{sweeper.claim.id}' cannot run on the cluster: {error}"
            fix = "install the same libraries on every worker, and open files inside the claim"
            raise InputError(None, problem, fix) from None
    while True:
        yield sweeper.stretch(tally.position, seconds=_STRETCH)


class _Unsendable(Exception):
    """The claim cannot be run in another process."""


class _Order(NamedTuple):
    token: bytes
    claim: bytes
    plan: Plan
    # The library that a cluster's workers must have.
    library: str | None


def _shared(sweeper: Sweeper, workers: Workers, tally: Tally, size: int) -> Iterator[Tally]:
    from joblib import cpu_count

    jobs, address = workers.jobs or cpu_count(), workers.cluster
    if jobs == 1 and address is None:
        return
    try:
        order = _Order(os.urandom(16), packed(sweeper.claim), sweeper.plan, address and library_digest())
    except Exception as error:
        raise _Unsendable(described(error)) from None
    deaths, last = 0, -1
    while deaths < _MOST_DEATHS:
        with _local(jobs) if address is None else _cluster(address) as pool, suppress(*pool.deaths):
            yield from _in_order(pool, order, tally.position, size)
        # Smaller stretches get as near as they can to a case that kills its worker.
        deaths, last, size = deaths + 1 if tally.position == last else 1, tally.position, 1
    yield Tally(tally.position, ending="unknown", reason="workers keep ending, perhaps for lack of memory")


class _Pool(NamedTuple):
    submit: Callable[..., Any]
    workers: int
    deaths: tuple[type[Exception], ...]


def _in_order(pool: _Pool, order: _Order, position: int, size: int) -> Iterator[Tally]:
    waiting: deque[tuple[int, int, Any]] = deque()
    while True:
        while len(waiting) < 3 * pool.workers:
            waiting.append((position, size, pool.submit(_work, order, position, size, time_left())))
            position += size
        start, length, future = waiting[0]
        try:
            stretch, seconds = future.result(timeout=min(time_left(), 1) + 0.01)
        except TimeoutError:
            if not time_left():
                yield Tally(start, ending="unknown", reason="out of time")
            continue
        waiting.popleft()
        size = max(1, min(4 * length, int(length * _STRETCH / max(seconds, 1e-6))))
        yield stretch


# A cluster's worker may have threads, and the solvers and caches are not made for them.
_turn = threading.Lock()
_sweepers: dict[bytes, Sweeper] = {}


def _work(order: _Order, start: int, size: int, seconds: float) -> tuple[Tally, float]:
    # Whatever a claim prints must not mix with the JSON.
    with _turn, redirect_stdout(sys.stderr), time_limit(seconds):
        if order.token not in _sweepers:
            if order.library and order.library != library_digest():
                raise _Unsendable("a worker has another version of exact")
            _sweepers.clear()
            try:
                _sweepers[order.token] = Sweeper(pickle.loads(order.claim), order.plan)
            except Exception as error:
                raise _Unsendable(described(error)) from None
        began = monotonic()
        return _sweepers[order.token].stretch(start, start + size), monotonic() - began


def _follow(lifeline: Any) -> None:
    """End this worker when the process that started it ends, however that happens."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _local(jobs: int) -> Iterator[_Pool]:
    from multiprocessing import Pipe

    # Unlike joblib.Parallel, its executor lets the next stretch's size depend on the last one's time.
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    theirs, ours = Pipe(duplex=False)
    with theirs, ours:
        executor = ProcessPoolExecutor(
            jobs, initializer=_follow, initargs=(theirs,), env={"OPENBLAS_NUM_THREADS": "1"}
        )
        try:
            yield _Pool(executor.submit, jobs, (BrokenProcessPool,))
        finally:
            # This ends the workers. joblib's own `kill_workers` fails while stretches are still queued.
            ours.close()
            executor.shutdown()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Give a client of the dask scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            None, "a cluster needs dask.distributed", "install it: pip install 'exact-credal[cluster]'"
        ) from None
    fix = "give the address that 'dask scheduler' prints, such as tcp://127.0.0.1:8786"
    if not isinstance(address, str) or not address.strip():
        raise InputError(None, f"{address!r} is not a scheduler's address", fix)
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(None, f"no scheduler answers at '{address}': {error}", fix) from None
    with client:
        yield client


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    with _connected(address) as client:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError:
            fix = f"start some, with: dask worker {address} --nworkers auto --nthreads 1"
            raise InputError(None, "the cluster has no workers", fix) from None
        yield _Pool(
            lambda *arguments: client.submit(*arguments, pure=False, fifo_timeout="0ms"),
            max(len(client.nthreads()), 1),
            (KilledWorker, CancelledError, OSError),
        )
