"""Whoever does the work, and however often it is interrupted, a sweep comes to the same judgement."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import pytest

from exact import InputError, claim, judge, rationals, time_limit
from exact.claims.loading import load_claims
from exact.claims.reach import fingerprint, packed, reached

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

TERMS = """
from functools import cache

@cache
def depth(n):
    return n and depth(n - 1) + 1
"""

CLAIMS = """
import os
from fractions import Fraction
from pathlib import Path

from sweep_terms import depth
from exact import assume, belief_bases, claim, formulas, rationals, revise

HERE, PARENT = Path(__file__).parent, os.getpid()

@claim("proved", renaming="literals")
def proved(base=belief_bases(sentences=1, denominator=3), seen=formulas()):
    assume(base.probability(seen).lower > 0)
    return base.probability(f"not ({seen})").upper < depth(1)

@claim("refuted")
def refuted(base=belief_bases(sentences=1), seen=formulas()):
    return revise(base, seen, using="envelope") == revise(base, seen)

@claim("raises")
def raises(x=rationals(), y=rationals()):
    return 1 / (7 * x - 3) != 0 and y != Fraction(5, 12)

@claim("kills-a-worker")
def kills(x=rationals(), y=rationals()):
    if x == y == Fraction(2, 5) and os.getpid() != PARENT and not (HERE / "killed").exists():
        (HERE / "killed").touch()
        os._exit(1)
    return x * y <= x
"""

SLOW = """
import os, time
from pathlib import Path
from exact import claim, rationals

@claim("slow")
def slow(x=rationals(denominator=9), y=rationals(denominator=9)):
    with open(Path(__file__).with_name("log"), "a") as log:
        print(os.getpid(), x, y, file=log)
    if Path(__file__).with_name("slowly").exists():
        time.sleep(0.03)
    return x * y <= x
"""


@pytest.fixture
def claims(shell, monkeypatch):
    monkeypatch.setattr("exact.claims.workers.PATIENCE", 0)
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.delitem(sys.modules, "sweep_terms", raising=False)
    shell.write("sweep_terms.py", TERMS)
    return {each.id: each for each in load_claims(shell.folder / shell.write("mine.py", CLAIMS))}


@pytest.fixture(scope="module")
def address():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address


CASES = [("proved", "proved"), ("refuted", "refuted"), ("raises", "unknown"), ("kills-a-worker", "proved")]


@pytest.mark.parametrize("where", ["cores", "cluster"])
@pytest.mark.parametrize(("name", "verdict"), CASES)
def test_workers_come_to_the_same_judgement(claims, name, verdict, where, request, tmp_path):
    options = {"jobs": 2} if where == "cores" else {"cluster": request.getfixturevalue("address")}
    alone, shared = judge(claims[name], jobs=1), judge(claims[name], **options)
    assert alone.verdict == verdict
    assert vars(alone) | {"backings": ()} == vars(shared) | {"backings": ()}
    assert (tmp_path / "killed").exists() == (name == "kills-a-worker")


def test_the_command_line_on_a_cluster(claims, shell, address):
    arguments = ["check", "mine.py", "-k", "proved", "-k", "refuted"]
    shared = shell.json(*arguments, "--cluster", address, "--timeout", 60, status=1)
    assert shared == shell.json(*arguments, "--jobs", 1, status=1)
    assert [each["needed"] for each in shared["claims"][0]["hypotheses"]] == [True]
    assert "needed: assume(base.probability(seen).lower > 0)" in shell(*arguments).stdout


def test_a_claim_that_cannot_be_sent(claims, address):
    lock = threading.Lock()
    held = claim("held")(lambda x=rationals(): not lock.locked())
    assert judge(held, jobs=2).verdict == "proved"
    with pytest.raises(InputError, match="cannot run on the cluster"):
        judge(held, cluster=address)


def test_a_case_that_always_kills_its_worker_is_unknown(claims):
    parent = os.getpid()
    fatal = claim("fatal")(lambda x=rationals(): os.getpid() == parent or os._exit(1))
    assert "workers keep ending" in judge(fatal, jobs=2).scope


def test_workers_must_list_alike(claims):
    parent = os.getpid()
    uneven = rationals().where(lambda x: x or os.getpid() == parent, "as it happens")
    lazy = claim("uneven")(lambda x=uneven: time.sleep(0.1) or True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exact.claims.workers.PATIENCE", 0.1)
        assert "does not list its members alike" in judge(lazy, jobs=2).scope


def test_bad_options(monkeypatch):
    true = claim("true")(lambda x=rationals(): True)
    monkeypatch.setitem(sys.modules, "distributed", None)
    for options, message in [
        ({"jobs": 0}, "from 1"),
        ({"cluster": "127.0.0.1:1"}, r"exact-credal\[cluster\]"),
    ]:
        with pytest.raises(InputError, match=message):
            judge(true, **options)


def logged(folder):
    log = folder / "log"
    return [line.split(" ", 1) for line in log.read_text().splitlines()] if log.exists() else []


@pytest.mark.parametrize("change", ["nothing", "code", "scope", "file"])
def test_only_the_same_sweep_resumes(shell, change):
    folder = shell.folder
    shell.write("slowly", "")
    with time_limit(0.4):
        [slow] = load_claims(folder / shell.write("slow.py", SLOW))
        assert judge(slow, checkpoints=folder / "saved").verdict == "unknown"
    (folder / "slowly").unlink()
    (folder / "log").unlink()
    [saved] = (folder / "saved").iterdir()
    edits = {"code": ("y <= x", "y <= y"), "scope": ("=9)):", "=8)):")}
    shell.write("slow.py", SLOW.replace(*edits.get(change, ("", ""))))
    if change == "file":
        saved.write_text(saved.read_text().replace('"met": ', '"met": 1'))
    [slow] = load_claims(folder / "slow.py")
    resumed = judge(slow, checkpoints=folder / "saved")
    assert (len(logged(folder)) < int(resumed.scope.split()[0])) == (change == "nothing")
    assert resumed == judge(slow)
    assert not saved.exists()


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state) and "Z" not in state


def wait_for(condition):
    until = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.05)


@posix
@pytest.mark.parametrize("timeout", [[], ["--timeout", "100"]])
def test_ctrl_c_stops_the_workers_and_the_sweep_resumes(shell, timeout):
    import pty

    folder, (terminal, screen) = shell.folder, pty.openpty()
    shell.write("slowly", "")
    arguments = ["check", shell.write("slow.py", SLOW), "--jobs", "2", "--checkpoints", "saved", *timeout]
    with subprocess.Popen([sys.executable, "-m", "exact", *arguments], cwd=folder, stderr=screen) as process:
        os.close(screen)
        try:
            wait_for(lambda: len({pid for pid, _ in logged(folder)}) == 3)
        finally:
            process.send_signal(signal.SIGINT)
    wait_for(lambda: not any(map(running, {pid for pid, _ in logged(folder)})))
    shown = os.read(terminal, 100_000).decode()
    os.close(terminal)
    assert " cases] 1 of 1: slow" in shown
    assert "Traceback" not in shown
    before = logged(folder)
    assert len(before) < 841
    (folder / "slowly").unlink()
    [resumed] = json.loads(shell(*arguments, "--json").stdout)["claims"]
    assert (resumed["verdict"], resumed["scope"].split(";")[0]) == ("proved", "841 cases")
    assert len({case for _, case in logged(folder)}) == 841 > len(logged(folder)) - len(before)


ANNOTATED = """
from exact import claim, rationals

type Number = Unimported

class Square:
    def of(self, x: Unimported) -> Unimported:
        return [x, x * x][1:][0]

@claim("annotated")
def annotated(x: Number = rationals(denominator=3)):
    return Square().of(x) <= x
"""


def test_annotations_and_slices_keep_no_claim_from_workers_checkpoints_or_renaming(tmp_path):
    (path := tmp_path / "annotated.py").write_text(ANNOTATED)
    [first] = load_claims(path)
    assert not any(opaque for _, opaque in reached(first))
    assert fingerprint(first) == fingerprint(*load_claims(path))
    assert pickle.loads(packed(first)).function(1)
