"""How far a sweep has come, in a file that only the very same sweep will trust."""

import json
from hashlib import sha256
from pathlib import Path

from exact.claims.claim import Claim
from exact.claims.hypotheses import Site
from exact.claims.reach import fingerprint
from exact.claims.sweep import Plan, Tally, described
from exact.core.errors import InputError
from exact.core.files import write_whole


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


class Checkpoints:
    """The file of one claim, which has its sweep and those without each hypothesis."""

    def __init__(self, folder: Path, claim: Claim) -> None:
        self.path = folder / f"{claim.id[-100:]}-{_digest(claim.id)[:8]}.checkpoint"
        try:
            self._fingerprint = fingerprint(claim)
        except Exception as error:
            problem = f"'{claim.id}' refers to something whose changes cannot be noticed: {described(error)}"
            raise InputError(None, problem, "make it inside the claim, or go without checkpoints") from None
        try:
            seal, _, text = self.path.read_text(encoding="utf-8").partition("\n")
        except OSError, ValueError:
            seal = text = ""
        # A stale file and a damaged one both fail this test.
        self._saved = json.loads(text) if seal == _digest(self._fingerprint, text) else {}

    def load(self, plan: Plan) -> Tally:
        if (saved := self._saved.get(_digest(plan))) is None:
            return Tally(plan.start)
        return Tally(**saved | {"sites": {Site(*site): span for site, span in saved["sites"]}})

    def save(self, plan: Plan, tally: Tally) -> None:
        # Running out of time is no result.
        if tally.ending in ("", "unknown", "finished"):
            self._saved[_digest(plan)] = vars(tally) | {
                "sites": [(site, list(span)) for site, span in tally.sites.items()],
                "ending": "",
                "reason": "",
            }
            text = json.dumps(self._saved)
            write_whole(self.path, f"{_digest(self._fingerprint, text)}\n{text}")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
