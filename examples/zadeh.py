"""Zadeh's two doctors (1984). Judge it with: exact check examples/zadeh.py

One gives meningitis 0.99 and a tumour 0.01. The other gives concussion 0.99 and a tumour 0.01.
"""

from fractions import Fraction

from exact import REPRODUCED, Space, belief_function, claim, dempster_combination, lower_envelope

DIAGNOSES = Space(outcomes="meningitis concussion tumour")


def doctor(favourite, doubt=0):
    trust = 1 - Fraction(doubt)
    return belief_function({favourite: trust * 99 / 100, "tumour": trust / 100, "true": doubt}, DIAGNOSES)


@claim("zadeh", expect=REPRODUCED)
def the_unlikely_becomes_certain():
    """Dempster's rule makes the tumour certain, although each doctor all but ruled it out."""
    return dempster_combination(doctor("meningitis"), doctor("concussion"))("tumour") == 1


@claim("zadeh-discounted", expect=REPRODUCED)
def a_little_doubt_undoes_it():
    """If each doctor is doubted by 1 in 100, the tumour's upper probability falls below 2 in 100."""
    doctors = (doctor(favourite, doubt=Fraction(1, 100)) for favourite in ("meningitis", "concussion"))
    return dempster_combination(*doctors).upper("tumour") < Fraction(2, 100)


@claim("zadeh-envelope", expect=REPRODUCED)
def the_envelope_keeps_what_they_agree_on():
    """The envelope of the two opinions leaves the tumour at 1 in 100."""
    both = lower_envelope([*doctor("meningitis").core().vertices(), *doctor("concussion").core().vertices()])
    return both("tumour") == both.upper("tumour") == Fraction(1, 100)
