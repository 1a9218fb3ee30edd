"""What `why` costs, against the query that it explains."""

from clauses import problem, worksheet
from timing import Row, main, timed

from exact import Worksheet


def seconds(text):
    return min(timed(list, Worksheet(text).replies())[1] for _ in range(3))


def rows(options):
    for atoms, sentences in [(4, 6), (10, 30), (16, 60)][: 1 if options.tiny else None]:
        text = worksheet(atoms, *problem(options.seed, atoms, sentences, 5))
        plain, explained = seconds(text), seconds(text.replace("? ", "? why "))
        task = f"`why` of 5 queries, {atoms} atoms, {sentences} sentences, from Python"
        yield Row(task, explained, note=f"{explained / plain:.1f} times the queries alone")


if __name__ == "__main__":
    main(rows)
