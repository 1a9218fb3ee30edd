"""Exact, certified answers for imprecise probability and probabilistic logic."""

# pytest imports this package for its plugin in every project, so the library loads on first use.
# The public names are listed in api.py.

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exact.api import *  # noqa: F403
else:
    # A subpackage binds its name here when it is first imported, and this one's would hide a function.
    import_module("exact.contexts")
    del globals()["contexts"]

    def __getattr__(name):
        if name == "__all__" or not name.startswith("_"):
            api = import_module("exact.api")
            globals().update({public: getattr(api, public) for public in ("__all__", *api.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'exact' has no attribute '{name}'")
        return globals()[name]

    def __dir__():
        return __getattr__("__all__")
