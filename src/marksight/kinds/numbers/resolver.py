"""Decide which numbers a run of print shows, of which kind, and how sure each is."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import cast

import numpy as np

from marksight.decoding.readings import Reading
from marksight.decoding.resolver import LIKELY, PROMISING, Setting, rank
from marksight.decoding.scorer import CLEAR, Scorer
from marksight.geometry import quads
from marksight.kinds.numbers import checks, context_priors, doubts, grouping
from marksight.kinds.numbers.captions import evidence
from marksight.kinds.numbers.captions.lexicon import NO_CAPTION, Caption
from marksight.kinds.numbers.forms import (
    AMOUNT,
    ANY_NUMBER,
    FORMS,
    POSSIBLE,
    TELLING,
    Number,
    plain,
)
from marksight.kinds.numbers.signs import Signs, signs_of
from marksight.kinds.numbers.symbols import DECIMAL, PERCENT, RULE, TO_PERSIAN
from marksight.kinds.numbers.tokens import NumberToken, mended, tokens_in
from marksight.lattice.fusion import fuse
from marksight.lattice.grammar import ANY_STRING, Shape
from marksight.lattice.lattice import PRINT, Lattice
from marksight.results import Mark, Quad, Reason

INVALID = 0.2  # the odds of a number that fails its check: enough to settle a close call, no more
NEARBY = 100  # pixels between the middles of two readings of one number, at most
NEGLIGIBLE = 0.004  # a spelling this unlikely can win by no list and no checksum


@dataclass(frozen=True)
class NumberReading(Reading):
    """`place` counts which of the run's `digits` it takes."""

    kind: str
    number: Number
    place: range
    digits: int
    other_kind: str  # that it could as well be
    token: NumberToken
    features: tuple[str, ...]  # that gave it its prior odds


@dataclass(frozen=True)
class NumberResolver:
    """A `Resolver` that reports each number under that of `kinds` which fits it best.

    A search under a kind's own rules would force every line into one, so lines are read freely.
    """

    kinds: Sequence[str]
    scorer: Scorer
    setting: Setting = Setting.PAGE
    around: evidence.Surroundings | None = None  # the captions of the one line that it is for

    def promising(self, lattice: Lattice) -> float:
        spellings = lattice.search(ANY_STRING, PRINT).items()
        digits = sum(probability for text, probability in spellings if re.search(r"\d", text))
        return digits if digits > PROMISING else 0

    def readings(self, lattices: Sequence[Lattice]) -> list[NumberReading]:
        """Those of the run's longest number."""
        return max(self.rivals(lattices), key=lambda r: len(r[0].place), default=[])

    def marks(self, lattices: Sequence[Lattice], quad: Quad, doubt: Reason | None) -> list[Mark]:
        found = (self.decide(readings, quad, doubt) for readings in self.rivals(lattices))
        return list(filter(None, found))

    def decide(self, readings: Sequence[Reading], quad: Quad, doubt: Reason | None) -> Mark | None:
        mark = self.scorer.decide(readings, quad, doubt)
        own = cast(Sequence[NumberReading], readings)  # they came from this resolver
        if mark is None:
            return None
        chosen = next(reading for reading in own if reading.text == mark.text)
        mark = _described(mark, chosen, own[0])
        return evidence.labelled(mark, self.around, chosen.token, chosen.place, chosen.digits)

    def merge(self, marks: Iterable[Mark]) -> list[Mark]:
        """Best first. A number that is printed twice is reported twice."""
        ranked = _each_once(sorted(self.cross_check(list(marks)), key=rank))
        if not self.setting.expects_one:
            return ranked
        likely = [mark for mark in ranked if mark.confidence > LIKELY]
        best = max(likely or ranked[:1], key=lambda mark: len(mark.text), default=None)
        # A lone zero elsewhere is a speck.
        if best and not best.doubt and any(m.text not in ("0", best.text) for m in likely):
            best = best.doubted(Reason.SEVERAL_NUMBERS)
        return [best] if best else []

    def cross_check(self, marks: Sequence[Mark]) -> list[Mark]:
        """A bill carries a payment ID too, which can be checked only beside the bill's own ID."""
        ids = [mark.text for mark in marks if mark.kind == "ir-bill"]
        bills = {mark.text for mark in marks if mark.kind == "ir-bill" and mark.valid}
        payments = {p: b for p in ids for b in bills if p != b and checks.payment_id(p, b)}
        checked = []
        for mark in marks:
            if bill := payments.get(mark.text):
                rials = str(1000 * int(mark.text[:-5]))
                mark = replace(mark, valid=True, fields={"payment_of": bill, "amount": rials})
            proven = bill or mark.text in payments.values()
            if proven and mark.reason in (Reason.FAILS_CHECK, Reason.WEAK_CHECK):
                sure = mark.confidence >= self.scorer.calibration.accept
                mark = mark.doubted(None if sure else Reason.UNCLEAR)
            checked.append(mark)
        return checked

    def suffices(self, best: Mark) -> bool:
        return best.confidence > LIKELY  # only a crop has a second stage, in case its ink misled

    def rivals(self, lattices: Sequence[Lattice]) -> list[list[NumberReading]]:
        """For each number in the run, its readings, likeliest first."""
        slots: list[list[NumberReading]] = []
        spellings: dict[str, float] = defaultdict(float)
        for spelling, probability in fuse([x.search(ANY_STRING, PRINT) for x in lattices]).items():
            spellings[mended(spelling)] += probability
        for spelling, probability in sorted(spellings.items(), key=lambda item: -item[1]):
            for reading in self._numbers(spelling, probability) if probability > NEGLIGIBLE else ():
                slot = max(slots, key=lambda slot: _fit(slot, reading), default=None)
                if slot is None or _fit(slot, reading) <= 0:
                    slots.append([reading])
                elif slot[-1].spelling != spelling:
                    slot.append(reading)
        return slots

    def _numbers(self, spelling: str, probability: float) -> Iterator[NumberReading]:
        found = tokens_in(spelling)
        total, start = sum(len(token.digits) for token in found), 0
        for whole in found:
            for part in [whole] if self._is_one(whole) else grouping.separate(whole):
                token, place = grouping.in_order(part), range(start, start + len(part.digits))
                start = place.stop
                if reading := self._reading(spelling, probability, token, place, total):
                    yield reading

    def _reading(
        self, spelling: str, probability: float, token: NumberToken, place: range, total: int
    ) -> NumberReading | None:
        signs = signs_of(spelling, token, alone=self.setting is not Setting.PAGE)
        caption = NO_CAPTION
        if not self.setting.expects_one and any(kind != ANY_NUMBER for kind in self.kinds):
            caption = evidence.caption_of(self.around, token, place, total)
        if not (chosen := self._kind_of(token, signs, caption)):
            return None
        kind, number, doubt, other = chosen
        features = context_priors.features(spelling, token, signs, self.setting)
        weight = context_priors.odds(features)
        if number.valid is False:
            weight, doubt = weight * INVALID, Reason.FAILS_CHECK
        if kind in (AMOUNT, ANY_NUMBER):
            number = _signed(number, signs)
            doubt = doubt or self._sign_doubt(kind, token, signs, place, total)
        doubt = doubts.doubt(spelling, token, self.setting) or doubt
        shape = Shape((), weight, number.text, doubt=doubt)
        return NumberReading(
            spelling, probability, shape, kind, number, place, total, other, token, features
        )

    def _sign_doubt(
        self, kind: str, token: NumberToken, signs: Signs, place: range, total: int
    ) -> Reason | None:
        """Accountants put a negative in brackets; Persian prose puts any number in them."""
        money = kind == AMOUNT or (self.setting is Setting.CELL and token.is_quantity)
        if signs.bracketed and not money:
            money = evidence.names_money(self.around, token, place, total)
        dash = signs.dash and not (signs.item and self.around and self.around.opens_line)
        return Reason.UNSURE_SIGN if dash or (signs.bracketed and money) else None

    def _is_one(self, token: NumberToken) -> bool:
        """Where one number is expected, groups need no known pattern to belong together."""
        if not token.signs:
            return True
        if RULE in token.signs:  # boxes round single digits, or else a table's cells
            return self.setting.expects_one and max(token.sizes) == 1
        if not self.setting.expects_one or (" " in token.signs and not token.loose):
            return False
        return ANY_NUMBER in self.kinds or any(
            FORMS[n](grouping.in_order(token)) for n in self.kinds
        )

    def _kind_of(
        self, token: NumberToken, signs: Signs, caption: Caption
    ) -> tuple[str, Number, Reason | None, str] | None:
        """The best of the kinds asked for, with any doubt that it is of that kind."""
        kinds = [
            name
            for name in self.kinds
            if name == ANY_NUMBER or (caption.allows(name) and not signs.percent)
        ]
        own = [(name, number) for name in kinds if (number := FORMS[name](token))]
        if not own:
            return None
        kind, number = max(own, key=lambda item: (item[0] in caption.kinds, item[1].fit))
        if kind == ANY_NUMBER or self.setting.expects_one:
            return kind, number, None, ""
        slash = kind == AMOUNT and token.signs == "/" and DECIMAL in number.text
        if kind in caption.kinds:
            return kind, number, Reason.UNUSUAL_SIGNS if slash else None, ""
        others = ((form(token), name) for name, form in FORMS.items() if name != kind)
        fit, other = max((rival.fit, name) for rival, name in others if rival)
        if fit >= TELLING > number.fit:  # plainly of another kind
            return (ANY_NUMBER, plain(token), None, "") if ANY_NUMBER in self.kinds else None
        if fit >= max(number.fit, POSSIBLE):
            return kind, number, Reason.OTHER_KIND, other
        if slash:
            return kind, number, Reason.UNUSUAL_SIGNS, ""
        return (
            kind,
            number,
            Reason.WEAK_CHECK if number.valid and number.fit < POSSIBLE else None,
            "",
        )


def _each_once(ranked: list[Mark]) -> list[Mark]:
    """Without second readings of one number, which a long line gives if it overlaps a short one."""
    kept: dict[tuple[str, int, int], list[Mark]] = defaultdict(list)
    result = []
    for mark in ranked:
        quad = np.array(mark.quad)
        x, y = (int(value // NEARBY) for value in quad.mean(axis=0))
        near = (
            m
            for dx, dy in product((-1, 0, 1), repeat=2)
            for m in kept.get((mark.text, x + dx, y + dy), ())
        )
        if not any(quads.covers(np.array(other.quad), quad) for other in near):
            kept[mark.text, x, y].append(mark)
            result.append(mark)
    return result


def _signed(number: Number, signs: Signs) -> Number:
    fields = {"unit": PERCENT} if signs.percent else {}
    return replace(number, text="-" * signs.minus + number.text, fields=fields)


def _printed(reading: NumberReading) -> str:
    """In Persian digits, with the signs that stand between its groups."""
    written, text = reading.token.written.replace(RULE, ""), reading.number.text
    if text.count(DECIMAL) == 1:
        written = re.sub(r"\.(?=\d+$)", "٫", written)
    return ("-" * text.startswith("-") + written).translate(TO_PERSIAN)


def _fit(slot: Sequence[NumberReading], reading: NumberReading) -> float:
    """How many digits' places it shares with a number's readings. A stray digit on its left, in
    one spelling only, moves a number without making it another."""
    own, other = slot[0].place, reading.place
    moved = 0 < abs(own.start - other.start) <= abs(slot[0].digits - reading.digits)
    if moved and slot[0].text == reading.text and slot[-1].spelling != reading.spelling:
        return math.inf
    return min(own.stop, other.stop) - max(own.start, other.start)


def _described(mark: Mark, reading: NumberReading, likeliest: NumberReading) -> Mark:
    quad, number = mark.quad, reading.number
    if len(reading.place) < reading.digits:
        left, right = (end / reading.digits for end in (reading.place.start, reading.place.stop))
        quad = quads.rounded(quads.place(np.array(quad), quads.rectangle(left, 0, right, 1)))
    if mark.reason is Reason.OTHER_KIND:
        mark = mark.doubted(mark.reason, reading.other_kind)
    repaired = bool(number.valid) and likeliest.number.valid is False
    if repaired and likeliest.probability > CLEAR:  # a list and a checksum together could
        mark = mark.doubted(Reason.INVALID_RIVAL)
    return replace(
        mark,
        quad=quad,
        kind=reading.kind,
        printed=_printed(reading),
        valid=number.valid,
        repaired=repaired,
        fields=number.fields,
    )
