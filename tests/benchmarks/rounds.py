"""Measures two things in turn, round after round, so that the machine's mood affects both alike."""

from statistics import median
from time import perf_counter
from typing import NamedTuple


class Comparison(NamedTuple):
    ours: float
    theirs: float
    ratio: float  # the median of each round's ours / theirs


def compare(pairs):
    return Comparison(median(a for a, _ in pairs), median(b for _, b in pairs), median(a / b for a, b in pairs))


def interleave(ours, theirs, rounds):
    """Each is a function that measures once and returns the figure."""
    return compare([(ours(), theirs()) for _ in range(rounds)])


def seconds_each(work, items):
    def measure():
        began = perf_counter()
        for item in items:
            work(item)
        return (perf_counter() - began) / len(items)

    return measure
