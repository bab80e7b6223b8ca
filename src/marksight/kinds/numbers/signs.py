"""What the signs beside a number do to it: a minus, a percent sign, or brackets."""

import re
from dataclasses import dataclass

from marksight.kinds.numbers.symbols import CLOSE, OPEN, PERCENT, RULE
from marksight.kinds.numbers.tokens import NumberToken
from marksight.lattice.grammar import OTHER

MAX_ITEM_DIGITS = 4  # of the number of a list's item or of a table, and of a year

# Each is matched on one side, from the number outward.
_PERCENT = re.compile(rf"-? ?{PERCENT}")
_DASH = re.compile(rf"{PERCENT}?( ?)-")
_JOINED = re.compile(rf"{PERCENT}? ?-(?: ?\d|[{OTHER}IR-])")  # to a number or a word


@dataclass(frozen=True)
class Signs:
    """`dash` says that a dash beside it may or may not be a minus. That of an `item` is none if
    the number opens a line of words."""

    minus: bool = False
    dash: bool = False
    percent: bool = False
    bracketed: bool = False
    item: bool = False


def signs_of(spelling: str, token: NumberToken, alone: bool) -> Signs:
    """A minus may be printed on either side. `alone` says that the number has a cell, a field or a
    crop to itself."""
    left, right = token.sides(spelling)
    percent = bool(_PERCENT.match(left) or _PERCENT.match(right))
    bracketed = left.lstrip(" ").startswith(OPEN) and right.lstrip(" ").startswith(CLOSE)
    dashes = [
        (found, side, other)
        for side, other in ((left, right), (right, left))
        if (found := _DASH.match(side))
    ]
    if len(dashes) != 1 or not token.is_quantity or _JOINED.match(dashes[0][1]):
        return Signs(percent=percent, bracketed=bracketed)
    ((found, side, other),) = dashes
    spaced, words_follow = bool(found[1]), bool(side[found.end() :].strip(CLOSE + OPEN + RULE))
    item = not token.signs and len(token.digits) <= MAX_ITEM_DIGITS and not percent
    if spaced:  # a bullet or a dash in a sentence, unless nothing else is there
        return Signs(False, alone and OTHER not in spelling, percent, bracketed)
    if item and words_follow:  # "1- ..." opens an item of a list
        return Signs(False, OTHER in other, percent, bracketed)
    if item and not alone:  # the item's words may stand further off
        return Signs(False, True, percent, bracketed, item=side is left and not other.strip())
    return Signs(True, False, percent, bracketed)
