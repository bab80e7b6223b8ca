"""Set lines of numbers and words, as a word processor or a form does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from marksight.geometry.pyramid import Pixels
from marksight.kinds.numbers.symbols import (
    CLOSE,
    COLON,
    DECIMAL,
    LATIN,
    OPEN,
    PERCENT,
    PERSIAN,
    RULE,
    SIGN,
    THOUSANDS,
    TO_PERSIAN,
)
from marksight.lattice.grammar import OTHER
from marksight.training.synthesis.fonts import CAP
from marksight.training.synthesis.painter import log_uniform
from marksight.training.synthesis.print import ornaments, pen, phrases
from marksight.training.synthesis.print.fonts import (
    OVERHANG,
    ROWS,
    TOP,
    Glyph,
    PrintFont,
    PrintFontSet,
)
from marksight.training.synthesis.wording import choose

LATIN_SHARE, ARABIC_SHARE = 0.16, 0.32
PRINTED_AS = {THOUSANDS: ",,,,٬٬،،'’", DECIMAL: "..٫", "-": "----––ـ"}  # in a Persian font
BULLET, ICON = "•", "□"
# Signs that may stand beside a number, by the symbol that spells them. Repeats are commoner.
BESIDE = (
    *[(DECIMAL, ".")] * 5,
    *[(THOUSANDS, "،،,")] * 3,
    *[("-", "--–−")] * 5,
    *[(PERCENT, "%٪")] * 3,
    *[(SIGN, BULLET)] * 3,
    *[(SIGN, "«»«»*=#;؛؟!×")] * 3,
    *[(SIGN, ICON)] * 2,
    ("-", "ـ"),  # typists put this stroke for a dash
    (COLON, ":"),
    *[(OPEN, "((["), (CLOSE, "))]")] * 2,
)
DRAWN = {BULLET: ornaments.bullet, ICON: ornaments.icon}
BOXED_SHARE, SPACED_SHARE = 0.025, 0.06
WORD_SPACE = (0.3, 0.6)  # digit heights. Digits that are set this far apart are spelled with spaces
TIGHT_SHARE = 0.3  # of numbers, whose commas and points take little or no room of their own
LOW_ZEROS = 0.14  # a few fonts set a fat zero almost on the baseline
RING_SHARE = 0.1  # of numbers in Persian shapes, whose zero is a small ring
CROWDED_SHARE = 0.1  # of numbers, whose digits touch
LACKING_SHARE = 0.1  # of numbers, whose font has no signs and prints a box for each
NEIGHBOUR_SHARE = 0.05  # of the sides of a number, at which another stands
MIXED_SHARE = 0.06  # of numbers, whose 4, 5 and 6 come in both shapes


@dataclass
class Row:
    """A line being set from left to right. Each symbol spans columns, and so does each number."""

    x: float = OVERHANG
    stamps: list[tuple[int, Pixels]] = field(default_factory=list)
    symbols: list[tuple[str, float, float]] = field(default_factory=list)
    numbers: list[tuple[float, float, bool]] = field(default_factory=list)  # and if it is print

    def put(self, glyph: Glyph, symbol: str, tracking: float = 0.0) -> None:
        start = max(round(self.x) - OVERHANG, 0)
        left, _, width, _ = cv2.boundingRect(glyph.mask)
        self.stamps.append((start, glyph.mask))
        self.symbols.append((symbol, start + left, start + left + width))
        self.x += max(glyph.advance + tracking, 0.9 * width)

    def space(self, width: float) -> None:
        self.symbols.append((" ", self.x, self.x + width))
        self.x += width

    def mask(self) -> Pixels:
        end = max((start + stamp.shape[1] for start, stamp in self.stamps), default=1)
        mask = np.zeros((ROWS, end), np.uint8)
        for start, stamp in self.stamps:
            part = mask[:, start : start + stamp.shape[1]]
            np.maximum(part, stamp, out=part)
        return mask


class Compositor:
    """Sets text in one choice of fonts."""

    def __init__(self, fonts: PrintFontSet, rng: np.random.Generator) -> None:
        self.fonts, self.rng, chance = fonts, rng, rng.random()
        eastern = (fonts.arabic if rng.random() < ARABIC_SHARE else fonts.persian).pick(rng)
        self.latin = fonts.latin.pick(rng)
        self.font = self.latin if chance < LATIN_SHARE else eastern
        own_words = "پ" in eastern.glyphs and rng.random() < 0.8
        self.prose = eastern if own_words else fonts.words.pick(rng)
        self.word_space = CAP * rng.uniform(*WORD_SPACE)

    def number(self, row: Row, length: int) -> None:
        rng, text, first = self.rng, phrases.number(length, self.rng), len(row.symbols)
        glyphs = self._glyphs(text)
        chance, tracking = rng.random(), CAP * rng.normal(0, 0.03)
        spelled = text if self.font.digits == LATIN else text.translate(TO_PERSIAN)
        if text.isdigit() and chance < BOXED_SHARE * 2:
            self._boxed(row, [glyphs[digit] for digit in text], spelled)
        else:
            space = self.word_space * choose([1, 1, 1, 2], rng)
            if text.isdigit() and chance > 1 - SPACED_SHARE:
                tracking = CAP * rng.uniform(0.05, 0.8 * WORD_SPACE[0])
            elif text.isdigit() and chance > 1 - SPACED_SHARE * 2:
                text, spelled, space = " ".join(text), " ".join(spelled), self.word_space
            elif rng.random() < CROWDED_SHARE:
                tracking = -CAP * rng.uniform(0.03, 0.14)
            squeeze = rng.uniform(0.1, 0.5) * (rng.random() < TIGHT_SHARE)
            tucked = rng.uniform(-0.2, 0.8)  # under the next digit, rather than the last
            for symbol, spelling in zip(text, spelled, strict=True):
                if symbol == " ":
                    row.space(space)
                    continue
                overlap = squeeze * glyphs[symbol].advance * (symbol in THOUSANDS + DECIMAL)
                row.x -= overlap * (1 - tucked)
                row.put(glyphs[symbol], spelling, tracking + rng.normal(0, 0.3))
                row.x -= overlap * (1 + tucked)
        row.numbers.append((row.symbols[first][1], row.symbols[-1][2], True))

    def handwritten(self, row: Row, length: int) -> None:
        rng, first = self.rng, len(row.symbols)
        width, unruly = int(rng.integers(1, 6)), choose([0.1, 0.6, 1.0, 1.0], rng)
        tracking = CAP * rng.uniform(-0.05, 0.3)
        for digit in rng.integers(0, 10, length).tolist():
            row.put(pen.write(digit, width, unruly, rng), PERSIAN[digit], tracking)
        row.numbers.append((row.symbols[first][1], row.symbols[-1][2], False))

    def turned(self, row: Row, length: int) -> None:
        """Digits upside down or on their sides, so that a turned page gives no numbers."""
        font, turns = self.fonts.persian.pick(self.rng), choose([1, 2, 2, 3], self.rng)
        for index in range(length):
            digit = choose(font.digits if index % 2 else font.digits[2:7], self.rng)
            ink = np.rot90(font.glyphs[digit].mask[TOP - 2 : TOP + CAP + 2, 5:-5], turns)[: CAP + 8]
            padding = (TOP - 2, ROWS - TOP + 2 - len(ink)), (OVERHANG - 2, OVERHANG - 2)
            row.put(Glyph(np.pad(ink, padding)), OTHER)

    def words(self, row: Row, width: float) -> None:
        """Words, for about `width` columns."""
        rng, end = self.rng, row.x + width
        while True:
            if rng.random() < (0.6 if self.font is self.latin else 0.03):
                for letter in phrases.latin_word(rng):
                    row.put(self.latin.glyphs[letter], OTHER)
            else:
                if rng.random() < 0.12:  # it ends the word, and so stands at its left
                    row.put(self._sign(choose("..،،:؛", rng), self.prose), OTHER)
                row.put(self.prose.word(phrases.persian_words(), rng), OTHER)
            if row.x >= end:
                return
            row.space(self.word_space)

    def letter(self, row: Row) -> None:
        """A letter alone, as lists and laws name their items."""
        row.put(self.prose.draw(choose(phrases.ITEM_LETTERS, self.rng)), OTHER)

    def upended(self, row: Row, width: float) -> None:
        """Words on their heads, for about `width` columns."""
        upright = Row()
        self.words(upright, width)
        row.put(Glyph(upright.mask()[::-1, ::-1].copy()), OTHER)

    def without_numbers(self, row: Row, width: float) -> None:
        """About `width` columns of anything else that a page shows."""
        chance = self.rng.random()
        if chance < 0.2:
            self.among_words(row, (width / 2, width / 2), lambda: self.letter(row), 0.35)
        else:
            choose([self.words] * 9 + [self.clutter] * 2 + [self.upended], self.rng)(row, width)

    def clutter(self, row: Row, width: float) -> None:
        """Icons, or a word and its leader, for about `width` columns."""
        end = row.x + width
        if self.rng.random() < 0.3:
            self._leader(row)
            self.words(row, CAP)
        while True:
            row.put(ornaments.icon(self.rng), SIGN)
            if row.x >= end:
                return
            row.space(CAP * self.rng.uniform(0.3, 1.5))

    def among_words(
        self, row: Row, widths: Sequence[float], number: Callable[[], None], bracketed: float = 0.1
    ) -> None:
        """Set a `number` with what stands left and right of it, for about `widths` columns."""
        brackets = (OPEN, CLOSE) if self.rng.random() < bracketed else ("", "")
        left, right = (self._beside(row, *side) for side in zip(widths, brackets, strict=True))
        for step in (*reversed(left), number, *right):
            step()

    def _beside(self, row: Row, width: float, bracket: str) -> list[Callable[[], None]]:
        """The steps that set one side of a number, from the number outward."""
        rng, chance = self.rng, self.rng.random()
        gap = self.word_space * choose([1, 1, 1, 1, 2, 3], rng)
        steps: list[Callable[[], None]] = []
        if bracket:
            steps.append(lambda: row.put(self._sign(bracket, self.prose), bracket))
        elif chance < 0.4:
            symbol, signs = choose(BESIDE, rng)
            sign = choose(signs, rng)
            font = self.latin if self.font is self.latin else self.prose
            glyph = DRAWN[sign](rng) if sign in DRAWN else self._sign(sign, font)
            if sign == BULLET or rng.random() < 0.25:
                steps.append(lambda: row.space(self.word_space))
            steps.append(lambda: row.put(glyph, symbol))
        elif chance < 0.45:
            side = ornaments.cell_side(rng)
            steps += [lambda: self._skip(row, 0.1, 0.9), lambda: row.put(side, RULE)]
        elif chance < 0.52:
            steps += [lambda: self._skip(row, 0, 0.8), lambda: self._leader(row)]
        if rng.random() < NEIGHBOUR_SHARE:
            cited = not steps and rng.random() < 0.3  # a year and a page: 1970:95
            colon = partial(row.put, self._sign(COLON, self.font), COLON)
            steps.append(colon if cited else lambda: row.space(gap))
            steps.append(lambda: self.number(row, int(rng.integers(1, 5))))
        elif rng.random() < 0.75:
            if rng.random() < 0.8:
                steps.append(lambda: row.space(gap))
            if rng.random() < 0.15:
                steps.append(lambda: row.put(self._sign(COLON, self.prose), COLON))
            steps.append(lambda: self.words(row, width))
        return steps

    def _leader(self, row: Row) -> None:
        """A row of dots, which is spelled as the gap that it fills."""
        rng = self.rng
        dot = self._sign(".", self.prose) if rng.random() < 0.5 else ornaments.leader_dot(rng)
        tracking = CAP * choose([0, 0, 0.15, 0.3, 0.5], rng)
        for _ in range(rng.integers(5, 16)):
            row.put(dot, " ", tracking)

    def _skip(self, row: Row, least: float, most: float) -> None:
        row.x += CAP * self.rng.uniform(least, most)

    def _sign(self, sign: str, font: PrintFont) -> Glyph:
        spare, like = (
            self.latin.glyphs,
            {"،": ",", "٪": "%", "–": "-", "−": "-", "ـ": "-"}.get(sign, "*"),
        )
        return font.glyphs.get(sign) or spare.get(sign) or spare[like]

    def _glyphs(self, text: str) -> dict[str, Glyph]:
        """A glyph for each symbol. Sizes vary a little, to stand for the fonts not at hand."""
        rng, font, glyphs = self.rng, self.font, {}
        lacking = ornaments.stand_in(rng) if rng.random() < LACKING_SHARE else None
        varied, mixed = rng.random() < 0.5, rng.random() < MIXED_SHARE
        for symbol in dict.fromkeys(text.replace(" ", "")):
            if symbol.isdigit():
                source = font
                if mixed and symbol in "456" and font is not self.latin:
                    source = choose([self.fonts.persian, self.fonts.arabic], rng).pick(rng)
                glyph = source.glyphs[source.digits[int(symbol)]]
                dot = symbol == "0" and font is not self.latin
                glyphs[symbol] = _varied(glyph, dot, rng) if varied else glyph
                if dot and font.digits == PERSIAN and not mixed and rng.random() < RING_SHARE:
                    glyphs[symbol] = ornaments.ring_zero(rng)
            elif lacking and symbol in "/-,":
                glyphs[symbol] = lacking
            else:
                forms: Sequence[str] = PRINTED_AS.get(symbol, symbol)
                own = [form for form in forms if form in font.glyphs and font is not self.latin]
                glyphs[symbol] = self._sign(choose(own, rng) if own else symbol, font)
        return glyphs

    def _boxed(self, row: Row, glyphs: Sequence[Glyph], spelled: str) -> None:
        """One digit to a box, as forms ask."""
        rng = self.rng
        width, gap = int(CAP * rng.uniform(1.05, 1.8)), choose([0, 0, 4, 7], rng)
        reach, stroke = int(CAP * rng.uniform(0.15, 0.5)), int(rng.integers(1, 3))
        box = np.zeros((ROWS, width + 2 * OVERHANG), np.uint8)
        cv2.rectangle(
            box, (OVERHANG, TOP - reach), (OVERHANG + width, TOP + CAP + reach), 255, stroke
        )
        for glyph, symbol in zip(glyphs, spelled, strict=True):
            start = row.x
            row.stamps.append((round(start) - OVERHANG, box))
            row.symbols.append((RULE, start - 1, start + 1))
            row.x += (width - glyph.advance) / 2
            row.put(glyph, symbol)
            row.x = start + width + gap
        row.symbols.append((RULE, row.x - gap - 1, row.x - gap + 1))


def _varied(glyph: Glyph, dot: bool, rng: np.random.Generator) -> Glyph:
    size = log_uniform(0.75, 1.15, rng) if dot else np.exp(rng.normal(0, 0.035))
    wide, lean = size * np.exp(rng.normal(0, 0.09)), rng.normal(0, 0.05)
    advance = round(glyph.advance * wide * (rng.uniform(0.85, 1.4) if dot else 1))
    middle, rise = TOP + CAP / 2, rng.normal(0, 1.6 if dot else 0.5)
    if dot and rng.random() < LOW_ZEROS:
        size, wide, rise = size * 1.15, wide * 1.15, rng.uniform(0.12, 0.36) * CAP
    shift = OVERHANG + advance / 2 - wide * glyph.mask.shape[1] / 2 - lean * middle
    matrix = np.array([[wide, lean, shift], [0, size, middle * (1 - size) + rise]])
    mask = cv2.warpAffine(glyph.mask, matrix, (advance + 2 * OVERHANG, ROWS))
    return Glyph(np.asarray(mask, np.uint8))
