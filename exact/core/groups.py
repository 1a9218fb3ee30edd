"""Connected components."""

from collections.abc import Hashable, Iterable


def linked[K: Hashable](names: Iterable[K], pairs: Iterable[tuple[K, K]]) -> dict[K, list[K]]:
    """Return the group of each name, where a pair puts two names in one group."""
    groups = {name: [name] for name in names}
    for first, second in pairs:
        small, large = sorted((groups[first], groups[second]), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    return groups
