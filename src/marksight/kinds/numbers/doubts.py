"""Reasons in a number's own line never to accept it."""

import re

from marksight.decoding.resolver import Setting
from marksight.kinds.numbers import grouping
from marksight.kinds.numbers.symbols import TO_LATIN
from marksight.kinds.numbers.tokens import NumberToken
from marksight.lattice.grammar import HIDDEN, OTHER
from marksight.results import Reason

LIKE_LETTERS = tuple("1459")  # like alef, ain, heh and waw, if they touch a word
# Each is matched on both sides, from the number outward.
_CUT = re.compile(rf"[-/,. ]?\{HIDDEN}")
_MORE = re.compile(rf"[-/,.]?{OTHER}[-/,.]?\d")
_SPACED_DIGIT = re.compile(r" \d(?![\d/.,:])")
# What follows a digit when an amount goes on: a bare comma, a group of three, or zeros. A space
# and then a comma is how a Persian list looks from the left.
_GOES_ON = re.compile(r"[,.]+\d|(?! ,\d)[ .]*,[ ,.]*\d{3}(?!\d)|[ ,.]+(0\d\d|0+)(?![\d/:])")


def doubt(spelling: str, token: NumberToken, setting: Setting) -> Reason | None:
    sides, line, (start, stop) = token.sides(spelling), spelling.translate(TO_LATIN), token.span
    before = line[:start].rstrip(" ,.")
    goes_on = _GOES_ON.match(line, stop) or (
        before[-1:].isdigit() and _GOES_ON.match(line, len(before))
    )
    letter_spaced = len(token.digits) == 1 and any(map(_SPACED_DIGIT.match, sides))
    # Alone on a screen, the arrow of a menu or a scroll bar is just like a ۷ or an ۸.
    arrow = setting is Setting.PAGE and spelling.strip(" |") in ("۷", "۸")
    letter = token.digits in LIKE_LETTERS and any(side.startswith(OTHER) for side in sides)
    # Letters pass for digits of the other script, and a sign between two digits may be missed.
    mixed = len(token.digits) <= 3 and token.mixes_scripts(spelling)
    doubts = {
        Reason.PARTLY_HIDDEN: any(map(_CUT.match, sides)),
        Reason.BROKEN: any(map(_MORE.match, sides)),
        Reason.PART_OF_LONGER: goes_on or letter_spaced,
        Reason.UNUSUAL_SIGNS: not grouping.is_regular(token, setting is Setting.CELL),
        Reason.SEPARATE_GROUPS: not setting.expects_one and grouping.may_be_apart(token),
        Reason.GROUP_ORDER: grouping.may_be_reversed(token),
        Reason.WORD: letter and setting is not Setting.CROP,
        Reason.UNCLEAR: arrow or mixed,
    }
    return next((reason for reason, holds in doubts.items() if holds), None)
