"""Whether one hand makes a target, in plain Python, to confirm results on hands with many repeats.

`make24 verify` tells equal cards apart, which is too slow for a hand such as fourteen 1s.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product

Hand = tuple[int, ...]


def splits(hand: Hand) -> Iterator[tuple[Hand, Hand]]:
    """Each way to cut a hand in two, the smaller side first."""
    copies = Counter(hand)
    for taken in product(*(range(count + 1) for count in copies.values())):
        side = Counter(dict(zip(copies, taken, strict=True)))
        if 0 < 2 * sum(taken) <= len(hand):
            yield tuple(side.elements()), tuple((copies - side).elements())


@cache
def values(hand: Hand) -> frozenset[Fraction]:
    found = {Fraction(hand[0])} if len(hand) == 1 else set()
    for left, right in splits(hand):
        for a, b in product(values(left), values(right)):
            found |= {a + b, a - b, b - a, a * b}
            found |= {x / y for x, y in ((a, b), (b, a)) if y}
    return frozenset(found)


@cache
def reaches(hand: Hand, value: Fraction) -> bool:
    if len(hand) <= 4 or len(set(hand)) == 1:
        return value in values(hand)
    for left, right in splits(hand):
        for a in values(left):
            if a == value == 0:
                return True
            needed = [value - a, a - value, value + a]
            needed += [value / a, value * a] if a else []
            needed += [a / value] if a and value else []
            if any(reaches(right, b) for b in needed):
                return True
    return False


def makes(cards: Sequence[int], target: int) -> bool:
    """With the four operators, every card, and fractions."""
    return reaches(tuple(sorted(cards)), Fraction(target))
