"""What the captions round a text line say of each number in it.

A number takes the `place` among the line's `total` digits. Only the rightmost one has the line's
caption, and only the leftmost one its unit.
"""

from dataclasses import replace
from typing import Protocol

from marksight.decoding.resolver import LIKELY
from marksight.kinds.numbers.captions.lexicon import NO_CAPTION, Caption
from marksight.kinds.numbers.captions.matching import Match
from marksight.kinds.numbers.forms import AMOUNT, FORMS, TELLING
from marksight.kinds.numbers.tokens import NumberToken
from marksight.results import Mark

CURRENCY = "currency"  # in a mark's `fields`
UNMISTAKABLE = (AMOUNT, "ir-date", "ir-card", "ir-sheba")  # if their form is telling


class Surroundings(Protocol):
    """Each is read from the page when it is first asked for."""

    @property
    def caption(self) -> Match | None: ...

    @property
    def unit(self) -> Match | None: ...

    @property
    def opens_line(self) -> bool: ...


def caption_of(
    around: Surroundings | None, token: NumberToken, place: range, total: int
) -> Caption:
    """The number's caption, or else its unit."""
    match = _caption(around, token, place, total) or _unit(around, token, place)
    return match.caption if match else NO_CAPTION


def names_money(around: Surroundings | None, token: NumberToken, place: range, total: int) -> bool:
    """Whether the number is entered as an amount, as in accounts. Prose gives only its unit."""
    match = _caption(around, token, place, total)
    return match is not None and AMOUNT in match.caption.kinds


def labelled(
    mark: Mark, around: Surroundings | None, token: NumberToken, place: range, total: int
) -> Mark:
    if len(token.digits) <= 2 and mark.confidence < LIKELY:  # most of these are letters
        return mark
    unit = _unit(around, token, place)
    match = _caption(around, token, place, total) or unit
    if match is None:
        return mark
    currency = (unit or match).currency if match.caption.allows(AMOUNT) else None
    fields = {CURRENCY: currency} if currency and "unit" not in mark.fields else {}
    return replace(mark, label=match.caption.label, fields={**mark.fields, **fields})


def _caption(
    around: Surroundings | None, token: NumberToken, place: range, total: int
) -> Match | None:
    """A caption that the number's own form contradicts belongs to something else."""
    match = around.caption if around and place.stop == total else None
    if match is None or any(FORMS[kind](token) for kind in match.caption.kinds if kind in FORMS):
        return match
    others = (FORMS[kind](token) for kind in UNMISTAKABLE if not match.caption.allows(kind))
    return None if any(number and number.fit >= TELLING for number in others) else match


def _unit(around: Surroundings | None, token: NumberToken, place: range) -> Match | None:
    money = place.start == 0 and len(token.digits) > 1 and token.is_quantity
    return around.unit if around and money else None
