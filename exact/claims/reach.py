"""What a claim's code can reach: to look for names in it, to tell when it has changed, and to send it away."""

import io
import pickle
import sys
import sysconfig
from annotationlib import Format, get_annotations
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAliasType

from exact.claims.claim import Claim
from exact.claims.domains import Domain
from exact.credal.sets import CredalSet
from exact.logic.space import Space

PLAIN = (str, bytes, int, float, Fraction, range, type(None), type(...))
CODE = (CodeType, FunctionType, BuiltinFunctionType, ModuleType, type)
_CACHED = type(cache(len))


def _in_exact(module: str | None) -> bool:
    return (module or "").partition(".")[0] == "exact"


@cache
def _installed(file: str) -> bool:
    return Path(file).is_relative_to(sysconfig.get_path("stdlib")) or not {
        "site-packages",
        "dist-packages",
    }.isdisjoint(Path(file).parts)


def _users(module: str | None) -> bool:
    """Whether a module is the user's own, and not an installed library's."""
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if file is None:
        return (module or "").partition(".")[0] not in sys.stdlib_module_names
    return not _in_exact(module) and not _installed(file)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _parts(value: Any) -> list[object] | None:
    """Return what a value holds or refers to, or None if it is not taken apart."""
    if isinstance(value, tuple | list):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, slice):
        return [value.start, value.stop, value.step]
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, Claim):
        return [value.function]
    if isinstance(value, Domain):
        return [value.members]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, _CACHED):
        return [value.__wrapped__]
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)]
        if not _users(value.__module__):
            return cells if _in_exact(value.__module__) else []
        code, known = value.__code__, value.__globals__
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return [
            code.replace(co_consts=tuple(c if c is not value.__doc__ else None for c in code.co_consts)),
            *cells,
            *(each for each in defaults if not isinstance(each, Domain)),
            *(known[name] for name in _names(code) if name in known),
        ]
    if isinstance(value, CodeType):
        return list(value.co_consts)
    if isinstance(value, ModuleType | type):
        own = _users(value.__name__ if isinstance(value, ModuleType) else value.__module__)
        # The function that makes the annotations holds the whole class, with all of Python's machinery.
        named = [(name, v) for name, v in vars(value).items() if not name.startswith("__annotate")]
        held = [v for name, v in named if not name.startswith("__") or callable(v)] if own else []
        return [*held, *value.__bases__] if own and isinstance(value, type) else held
    return [] if isinstance(value, (*PLAIN, BuiltinFunctionType)) else None


def reached(root: object) -> Iterator[tuple[object, bool]]:
    """Yield everything that `root` leads to, short of libraries' code, and whether each is opaque."""
    waiting, seen = [root], dict[int, object]()
    while waiting:
        value = waiting.pop()
        if isinstance(value, PLAIN):
            yield value, False
        elif id(value) not in seen:
            seen[id(value)] = value
            parts = _parts(value)
            yield value, parts is None
            waiting += parts or ()


def _everything(claim: Claim) -> Iterator[tuple[object, bool]]:
    return reached([claim, *claim.domains.values()])


def _recached(function: Any, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _settle_annotations(function: FunctionType) -> None:
    """Pickling evaluates them, and they may name what is imported only for a type checker."""
    try:
        get_annotations(function)
    except NameError:
        function.__annotations__ = get_annotations(function, format=Format.STRING)


def _pickled(value: object) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            # These would go by name, which another process cannot look up.
            if isinstance(each, _CACHED) and (_users(each.__module__) or "<" in each.__qualname__):
                return _recached, (each.__wrapped__, each.cache_parameters())
            if isinstance(each, TypeAliasType) and _users(each.__module__):
                remake = partial(TypeAliasType, type_params=each.__type_params__)
                with suppress(NameError):
                    return remake, (each.__name__, each.__value__)
                return remake, (each.__name__, Any)
            if isinstance(each, FunctionType):
                _settle_annotations(each)
            return super().reducer_override(each)

    buffer = io.BytesIO()
    Pickler(buffer).dump(value)
    return buffer.getvalue()


def packed(claim: Claim) -> bytes:
    """Pickle a claim together with the user's own code, so that a worker needs none of the user's files."""
    import cloudpickle

    names = {
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        for value, _ in _everything(claim)
    } - cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registered:
        for module in (sys.modules[name] for name in names if name in sys.modules and _users(name)):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return _pickled(claim)


@cache
def library_digest() -> str:
    """Tell this library's code from any other version's."""
    package = Path(__file__).parents[1]
    files = sorted(package.rglob("*.py"), key=Path.as_posix)
    return sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


def _description(value: Any, opaque: bool) -> object:
    if isinstance(value, CodeType):
        # An import inside a function leaves no value to follow.
        imported = (Path(value.co_filename).with_name(f"{name}.py") for name in value.co_names if name)
        texts = [file.read_bytes() for file in imported if file.is_file()]
        return value.co_code, value.co_names, value.co_exceptiontable, list(value.co_positions()), texts
    if isinstance(value, CODE):
        return getattr(value, "__module__", ""), getattr(value, "__name__", "")
    # The pickles of these two would vary with what they have cached.
    if isinstance(value, Space):
        return value, {name: pickle.dumps(body) for name, body in value.meaning.definitions.items()}
    if isinstance(value, CredalSet) and value._held.chain.plain and value._held.certifiable:
        return value, _description(value.space, True)
    if isinstance(value, PLAIN):
        return value
    sized = isinstance(value, tuple | list | set | frozenset | dict)
    return _pickled(value) if opaque else (type(value).__name__, len(value) if sized else 0)


def fingerprint(claim: Claim) -> str:
    """Return a digest of the claim's code, the values that it refers to, its scope, and the library."""
    scopes = [(name, domain.scope, domain.size) for name, domain in claim.domains.items()]
    digest = sha256(repr((library_digest(), sys.version, claim.id, scopes)).encode())
    for value, opaque in _everything(claim):
        digest.update(ascii(_description(value, opaque)).encode() + b"\0")
    return digest.hexdigest()
