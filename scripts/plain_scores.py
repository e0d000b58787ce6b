"""The terms of the scores, from a plain listing of each puzzle's solutions in exact fractions.

`fit_scores.py` fits the weights of these terms, and a test holds the engine to them. Only steps
that are not negative are listed. docs/scores.md defines every term.
"""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

Hand = tuple[int, ...]

TIMES_TABLE = 12
SMALL = 30
LARGE = 100
COUNTED_ON = 4
SMALL_RESULT = 8


class Step(NamedTuple):
    operator: str
    left: Fraction
    right: Fraction
    result: Fraction


# The steps of one solution, sorted, so that expressions which cost the same are counted together.
Route = tuple[Step, ...]


def lg(value: Fraction | float) -> float:
    """log2 with straight lines between the powers of two, which every machine computes alike."""
    mantissa, exponent = math.frexp(max(value, 1))
    return exponent - 2 + 2 * mantissa


def above(value: Fraction, floor: int) -> float:
    return max(0.0, lg(value) - lg(floor))


def step_terms(step: Step) -> dict[str, float]:
    operator, left, right, result = step
    values, is_sum = (left, right, result), operator in "+-"
    is_small = max(values) <= SMALL
    terms: dict[str, float] = {
        "fraction": any(value.denominator > 1 for value in values),
        "large": above(max(values), LARGE),
        "high_operand": not is_sum and max(left, right) > TIMES_TABLE,
    }
    has_unit = (operator == "*" and left == 1) or (not is_sum and right == 1)
    if is_small and (0 in values or has_unit):
        return terms | {"neutral": 1}
    if is_small and operator == "/" and left == right:
        return terms | {"self_divide": 1}
    smaller, larger = sorted((left, right) if operator in "+*" else (right, result))
    if is_sum:
        return terms | {
            "add" if operator == "+" else "sub": 1,
            "sum_pair": lg(min(float(smaller), COUNTED_ON) if is_small else COUNTED_ON),
            "sum_result": lg(min(float(result), SMALL_RESULT) if is_small else SMALL_RESULT),
        }
    return terms | {
        "product": 1,
        "division": operator == "/",
        "larger_factor": lg(larger),
        "smaller_factor": above(smaller, COUNTED_ON),
        "product_unequal": smaller != larger,
        "product_odd": result % 2 == 1,
    }


def hand_terms(hand: Hand) -> dict[str, float]:
    return {
        "cards": len(hand),
        "ones": hand.count(1),
        "repeats": len(hand) - len(set(hand)),
        "mean_card": lg(min(sum(hand) / len(hand), TIMES_TABLE)),
    }


@cache
def splits(hand: Hand) -> Counter[tuple[Hand, Hand]]:
    """The cards on the left and on the right of a last step, and the ways to choose them."""

    def side(mask: int) -> Hand:
        return tuple(card for at, card in enumerate(hand) if mask >> at & 1)

    return Counter((side(mask), side(~mask)) for mask in range(1, 2 ** len(hand) - 1))


def steps_of(left: Fraction, right: Fraction) -> Iterator[Step]:
    results = {"+": left + right, "-": left - right, "*": left * right}
    results |= {"/": left / right} if right else {}
    return (Step(sign, left, right, result) for sign, result in results.items() if result >= 0)


@cache
def values(hand: Hand) -> set[Fraction]:
    if len(hand) == 1:
        return {Fraction(hand[0])}
    pairs = (pair for left, right in splits(hand) for pair in product(values(left), values(right)))
    return {step.result for pair in pairs for step in steps_of(*pair)}


def last_steps(left: Hand, right: Hand, result: Fraction) -> Iterator[Step]:
    """Solves for the side with more cards, from each value of the other."""
    few, many = sorted((left, right), key=len)
    for known in values(few):
        others = values(many)
        if known and result:
            sums = {result - known, result + known, known - result}
            others = others & {*sums, result / known, result * known, known / result}
        for other in others:
            operands = (known, other) if few is left else (other, known)
            yield from (step for step in steps_of(*operands) if step.result == result)


@cache
def routes(hand: Hand, result: Fraction) -> Counter[Route]:
    """How many written expressions take each route from `hand` to `result`."""
    if len(hand) == 1:
        return Counter({(): 1} if hand[0] == result else {})
    found: Counter[Route] = Counter()
    for (left, right), choices in splits(hand).items():
        for last in last_steps(left, right, result):
            before = product(routes(left, last.left).items(), routes(right, last.right).items())
            if last.operator in "+*" and last.left < last.right:
                last = last._replace(left=last.right, right=last.left)
            for (first, firsts), (second, seconds) in before:
                found[tuple(sorted((*first, *second, last)))] += choices * firsts * seconds
    return found
