"""A bound for every value of a parameter, against the plain query at one value. Both are whole processes."""

import random

from timing import answered, main


def sentences(atoms, count, varying, conditional, seed):
    """Intervals around a hidden distribution's values, so that the set is never empty."""
    generator = random.Random(seed)
    weights = [generator.random() ** 8 for _ in range(1 << atoms)]

    def event(size):
        literals = [(k, generator.random() < 0.5) for k in generator.sample(range(atoms), size)]
        worlds = {w for w in range(1 << atoms) if all((w >> k & 1) == sign for k, sign in literals)}
        return " and ".join(f"{'' if sign else 'not '}x{k}" for k, sign in literals), worlds

    for number in range(count):
        (text, worlds), (given, within) = event(2 - conditional), event(generator.choice([1, 2]))
        if not conditional:
            given, within = "true", set(range(1 << atoms))
        percent = int(100 * sum(weights[w] for w in worlds & within) / sum(weights[w] for w in within))
        margin = "e" if number < varying else "5%"
        yield f"P({text} | {given}) in [{percent}% - {margin}, {percent + 1}% + {margin}]"


def rows(options):
    atoms, count = (3, 4) if options.tiny else (10, 30)
    for conditional in (False, True):
        for varying in (count // 4, count):
            stated = "\n".join(sentences(atoms, count, varying, conditional, options.seed))
            text = f"atoms {' '.join(f'x{k}' for k in range(atoms))}\n{{}}\n{stated}\n? P(x0 or x1 and x2)\n"
            ours, plain = (answered(text.format(x)) for x in ("parameter e in [0, 1/4]", "define e = 1/10"))
            kind = "conditional" if conditional else "plain"
            yield ours.row(
                f"{atoms} atoms, {count} {kind} sentences, {varying} with a parameter",
                "the query at one value",
                plain.seconds / ours.seconds,
                f"pieces: {len(ours.answers[0]['value']['pieces'])}",
            )


if __name__ == "__main__":
    main(rows)
