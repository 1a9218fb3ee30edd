"""Katsuno and Mendelzon's six postulates, which the paper adapts and leaves untested.

Each call of `postulates` stands for six uses of `@claim(...)`.
"""

from exact import belief_bases, postulates

BROKEN = {"imaging": "expansion subexpansion", "envelope": "expansion superexpansion subexpansion"}

for method, broken in BROKEN.items():
    postulates(
        method,
        belief_bases(atoms=2, sentences=1, bounds=["1/4"]),
        only="success expansion consistency extensionality superexpansion subexpansion",
        broken=broken,
        # Given success and extensionality, only the worlds that beta shares with alpha matter.
        nested=True,
        ids="rens2016.postulate-{number}-{operator}",
        source="Left open in Future Directions",
    )
