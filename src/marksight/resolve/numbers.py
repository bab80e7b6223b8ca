"""Decide which numbers a run of print shows, of which kind, and how sure each is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from marksight import quads
from marksight.engines.engine import PRINT, Lattice
from marksight.kinds.grammar import HIDDEN, OTHER, PARTLY_HIDDEN, Shape
from marksight.kinds.kind import Kind
from marksight.kinds.numbers import checks, grouping
from marksight.kinds.numbers.figure import Figure, figures
from marksight.kinds.numbers.forms import FORMS, TELLING, USUAL, Number
from marksight.kinds.numbers.kind import MODEL
from marksight.kinds.numbers.symbols import DECIMAL, LATIN, PERSIAN, RULE, TO_PERSIAN
from marksight.resolve.calibration import Calibration
from marksight.resolve.fleet import Fleet
from marksight.resolve.resolver import LIKELY, PROMISING, Reading, Resolver, pooled, rank
from marksight.results import Mark, Quad

# Odds beforehand, against 1 for an ordinary number.
INVALID = 0.2  # so a checksum settles a close call, and cannot invent a digit
MIXED_SCRIPTS = 0.05  # a Latin 0 among Persian digits is more likely an Arabic 5
TOUCHING_A_WORD = 0.3
IRREGULAR = 0.15  # a misread comma, or a zero taken for a point
CROWDED = 0.3  # only a space or a sign parts it from another number
# On a page, dots pass for 0, alef for 1 and heh for 5, and any stroke for some digit.
ONLY_ZEROS, LONE_LOOK_ALIKE, SHORT = 0.0005, 0.03, 0.2
RIVAL_FIT = 2.0  # a kind that was not asked for and fits this much better raises a doubt

FAILS_CHECK = "it fails its check"
BROKEN = "something unreadable stands within it"
COMMA = "its comma may be a decimal mark, or part two numbers"
ORDER = "its groups may be in reverse order"
SEVERAL = "there are several numbers here"

_WORD, _NUMBER, _CUT, _MORE = (
    re.compile(f"^{side}", re.MULTILINE)
    for side in (
        rf"[.,]?{OTHER}",
        r"[ ,.]{1,2}\d",
        rf"[-/,. ]?\{HIDDEN}",
        rf"[-/,.]?{OTHER}[-/,.]?\d",
    )
)


class Setting(Enum):
    PAGE = auto()
    FIELD = auto()  # of a form: it holds one number, perhaps among words
    CROP = auto()  # one number and little else


@dataclass(frozen=True)
class NumberReading(Reading):
    """`place` counts which of the run's `digits` it takes."""

    kind: str
    number: Number
    place: range
    digits: int


class NumberResolver(Resolver):
    """Reports numbers of `kinds`, each under the kind that fits it best."""

    def __init__(
        self,
        kinds: Sequence[Kind],
        calibration: Calibration,
        fleet: Fleet | None = None,
        closed: bool = False,
        setting: Setting = Setting.PAGE,
    ) -> None:
        super().__init__(kinds[0], calibration, fleet, closed)
        self._names, self._setting = [kind.name for kind in kinds], setting

    def promising(self, lattice: Lattice) -> bool:
        spellings = lattice.search(self.kind.grammar, PRINT).items()
        return sum(chance for text, chance in spellings if re.search(r"\d", text)) > PROMISING

    def readings(self, lattices: Sequence[Lattice]) -> list[Reading]:
        """Those of the run's longest number."""
        return list(max(self._rivals(lattices), key=lambda r: len(r[0].place), default=[]))

    def marks(self, lattices: Sequence[Lattice], quad: Quad, doubt: str | None) -> list[Mark]:
        found = []
        for readings in self._rivals(lattices):
            if mark := self.decide(readings, quad, doubt):
                own = next(reading for reading in readings if reading.text == mark.text)
                found.append(_described(mark, own, readings[0]))
        return found

    def merge(self, marks: Iterable[Mark]) -> list[Mark]:
        """Best first. A number that is printed twice is reported twice."""
        ranked = sorted(_with_payments(list(marks)), key=rank)
        if self._setting is Setting.PAGE:
            return ranked
        likely = [mark for mark in ranked if mark.confidence > LIKELY]
        best = max(likely or ranked[:1], key=lambda mark: len(mark.text), default=None)
        if (
            best
            and not best.doubt
            and any(m.text.strip("0") and m.text != best.text for m in likely)
        ):
            best = replace(best, status="uncertain", doubt=SEVERAL)
        return [best] if best else []

    def suffices(self, best: Mark) -> bool:
        return best.confidence > LIKELY  # only a crop has a second sweep, in case its ink misled

    def _rivals(self, lattices: Sequence[Lattice]) -> list[list[NumberReading]]:
        """For each number in the run, its readings, likeliest first."""
        slots: list[list[NumberReading]] = []
        for spelling, chance in pooled(
            lattice.search(self.kind.grammar, PRINT) for lattice in lattices
        ):
            for reading in self._numbers(spelling, chance):
                slot = max(slots, key=lambda slot: _shared(slot[0], reading), default=None)
                if slot is None or _shared(slot[0], reading) <= 0:
                    slots.append([reading])
                elif slot[-1].spelling != spelling:
                    slot.append(reading)
        return slots

    def _numbers(self, spelling: str, chance: float) -> Iterator[NumberReading]:
        found = list(figures(spelling))
        total, start = sum(len(figure.digits) for figure in found), 0
        for whole in found:
            for part in [whole] if self._is_one(whole) else grouping.separate(whole):
                figure, place = grouping.in_order(part), range(start, start + len(part.digits))
                start = place.stop
                if chosen := self._kind_of(figure):
                    kind, number, doubt = chosen
                    weight, flaw = self._looks(spelling, figure, number)
                    shape = Shape((), weight, number.text, doubt=flaw or doubt)
                    yield NumberReading(spelling, chance, shape, kind, number, place, total)

    def _is_one(self, figure: Figure) -> bool:
        """Where one number is expected, groups need no known pattern to belong together."""
        if not figure.signs:
            return True
        if self._setting is Setting.PAGE or RULE in figure.signs:
            return False
        return MODEL in self._names or any(FORMS[n](grouping.in_order(figure)) for n in self._names)

    def _kind_of(self, figure: Figure) -> tuple[str, Number, str | None] | None:
        """The best of the kinds asked for, unless the number is plainly of another."""
        own = [(name, number) for name in self._names if (number := FORMS[name](figure))]
        if not own:
            return None
        kind, number = max(own, key=lambda item: item[1].fit)
        if kind == MODEL or self._setting is not Setting.PAGE:
            return kind, number, None
        fit, other = max((n.fit, name) for name, form in FORMS.items() if (n := form(figure)))
        if fit >= TELLING > number.fit:
            return None
        rival = fit >= USUAL and fit > RIVAL_FIT * number.fit
        return kind, number, f"it looks more like {other}" if rival else None

    def _looks(self, spelling: str, figure: Figure, number: Number) -> tuple[float, str | None]:
        """The odds that a figure so spelled is a number, and any reason never to accept it."""
        start, stop = figure.span
        before, own, after = spelling[:start], set(spelling[start:stop]), spelling[stop:]
        weight = INVALID if number.valid is False else 1.0
        if own.intersection(PERSIAN) and own.intersection(LATIN):
            weight *= MIXED_SCRIPTS
        if not grouping.is_regular(figure):
            weight *= IRREGULAR
        # What stands on each side, from the number outward.
        sides = f"{before[::-1]}\n{after}"
        weight *= (
            TOUCHING_A_WORD if _WORD.search(sides) else CROWDED if _NUMBER.search(sides) else 1
        )
        if self._setting is not Setting.CROP:
            digits = figure.digits
            short = LONE_LOOK_ALIKE if digits in ("1", "5") else SHORT if len(digits) == 1 else 1
            weight *= short if digits.strip("0") else ONLY_ZEROS
        doubts = {
            FAILS_CHECK: number.valid is False,
            PARTLY_HIDDEN: _CUT.search(sides),
            BROKEN: _MORE.search(sides),
            COMMA: figure.odd_comma,
            ORDER: grouping.may_be_reversed(figure),
        }
        return weight, next((doubt for doubt, holds in doubts.items() if holds), None)


def _shared(first: NumberReading, second: NumberReading) -> int:
    return min(first.place.stop, second.place.stop) - max(first.place.start, second.place.start)


def _described(mark: Mark, reading: NumberReading, likeliest: NumberReading) -> Mark:
    quad, number = mark.quad, reading.number
    if len(reading.place) < reading.digits:
        left, right = (end / reading.digits for end in (reading.place.start, reading.place.stop))
        quad = quads.rounded(quads.place(np.array(quad), quads.rectangle(left, 0, right, 1)))
    return replace(
        mark,
        quad=quad,
        kind=reading.kind,
        printed=number.text.translate(TO_PERSIAN).replace(DECIMAL, "٫"),
        valid=number.valid,
        repaired=bool(number.valid) and likeliest.number.valid is False,
        fields=number.fields,
    )


def _with_payments(marks: list[Mark]) -> Iterator[Mark]:
    """A bill carries a payment ID too, which can be checked only beside the bill's own ID."""
    bills = {mark.text for mark in marks if mark.kind == "ir-bill" and mark.valid}
    for mark in marks:
        others = bills - {mark.text} if mark.kind == "ir-bill" else ()
        if bill := next((bill for bill in others if checks.payment_id(mark.text, bill)), None):
            rials = str(1000 * int(mark.text[:-5]))
            mark = replace(mark, valid=True, fields={"payment_of": bill, "amount": rials})
            if mark.doubt == FAILS_CHECK and mark.confidence > Calibration.accept:
                mark = replace(mark, status="accepted", doubt=None)
        yield mark
