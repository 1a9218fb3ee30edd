"""The decision layer. Only the abstract speaks of it, so all of this is our reconstruction."""

from acar2015_terms import BIRDS, consistent, defaults_of, lex_minimal_models, pr, read, span

from exact import PROVED, best, choices, claim

CHOICES = {"tweety": "P(penguin) >= 4/5", "polly": "P(bird) >= 1", "rex": "P(not bird) >= 1/2"}


@claim("acar2015.expected-utility-reconstructed", source="Abstract, as we reconstruct it", expect=PROVED)
def expected_utility(theory=consistent(BIRDS), weight=choices(-2, 1)):
    """In our reconstruction, a choice's expected utility ranges over its lex-minimal models.

    The choices are three individuals, and utility is 3*[fly] + weight*[penguin]. The claim is that `best`
    gives these intervals, and that maximin takes the greatest lower ends. The paper's own decision functions
    are lost, and this says nothing of them.
    """
    space = theory.space

    def interval(line):
        minimal = lex_minimal_models(space, defaults_of(theory), (read(line),), "true")
        return span(3 * pr(space, model, "fly") + weight * pr(space, model, "penguin") for model in minimal)

    intervals = {name: interval(line) for name, line in CHOICES.items()}
    safest = {name for name, (lower, _) in intervals.items() if lower == max(intervals.values())[0]}
    base = theory.constrain(*(f"{name}: {line}" for name, line in CHOICES.items()))
    answer = best(base, "maximin", utility=f"3*[fly] + ({weight})*[penguin]")
    return {option.name: tuple(option.bounds) for option in answer.options} == intervals and answer == safest
