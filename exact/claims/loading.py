"""Loads a Python file of claims, by its path."""

import linecache
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from exact.claims.claim import Claim, collecting
from exact.core.errors import InputError, Location
from exact.core.files import read_text


def load_claims(path: Path) -> list[Claim]:
    """Run the file as a module that can import its neighbours, and return the claims that it declares."""
    source, claims = read_text(path), list[Claim]()
    module = ModuleType(f"claims:{path}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    folder = str(path.resolve().parent)
    sys.path.append(folder)
    # Hypotheses are quoted from here, whatever the file's encoding.
    linecache.cache[str(path)] = (len(source), None, re.split(r"\r\n?|\n", source), str(path))
    token = collecting.set(claims)
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        location = Location(error.filename or str(path), error.lineno or 1, error.offset or 1)
        raise InputError(location, error.msg, "correct the Python on this line") from None
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        location = Location(str(path), frames[-1].lineno or 1, (frames[-1].colno or 0) + 1)
        if isinstance(error, InputError):
            raise InputError(location, error.problem, error.fix) from None
        problem = f"loading this file raised {type(error).__name__}: {error}"
        raise InputError(location, problem, "correct this line, or move it into a claim") from None
    finally:
        collecting.reset(token)
    return claims
