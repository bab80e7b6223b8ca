"""Find the caption of each number on a page: beside it, above it, or at the top of its column."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from marksight.detection.layout.grids import MAX_ROW_PITCH
from marksight.detection.layout.neighbours import LEFT, RIGHT, Phrase
from marksight.detection.layout.page import Cell, PageLayout
from marksight.engines.neural.word_recognition import WordRecognizer
from marksight.geometry import quads
from marksight.geometry.quads import Points
from marksight.kinds.numbers.captions import correcting, matching
from marksight.kinds.numbers.captions.correcting import SEARCH, Spellings
from marksight.kinds.numbers.captions.lexicon import LETTERS, UNITS
from marksight.kinds.numbers.captions.matching import Match
from marksight.kinds.numbers.forms import AMOUNT
from marksight.lattice.grammar import ANY_STRING

# In heights of the number:
NEAR, FAR = 2.2, 45.0  # words this near are on the number's own line; a caption may be this far
ABOVE, SAME_HEADING = 2.4, 1.7  # the widest gaps: up to a caption, and between its two lines
CAPTION_LENGTH, UNIT_LENGTH = 20.0, 5.5
DASH = 1.3  # with the room round it
MIN_WORD = 1.5  # the window of a shorter phrase holds only a sign
MAX_LINES = 4  # of a heading
GENERAL = ("amount", "total-price", "total")  # headings that leave it to a row to say more
GOES_ON = LETTERS[-1]  # stands for the text that a window cuts off


class PageCaptions:
    """`numbers` are the quads of the page's numbers, which need not be read for captions."""

    def __init__(
        self, recognizer: WordRecognizer, layout: PageLayout, numbers: Sequence[Points]
    ) -> None:
        self._recognizer, self._layout, self._numbers = recognizer, layout, numbers
        self._headings: dict[Cell, Match | None] = {}

    def caption(self, quad: Points) -> Match | None:
        height, cell = quads.extent(quad)[1], self._layout.cell_of(quad)
        phrase = self._phrase_before(quad, height)
        words = self._words_of(phrase, height) if phrase else {}
        row = _before(words)
        if phrase and words and phrase.gap < NEAR and not phrase.walled:
            if row or self._layout.cell_of(phrase.start) in (None, cell):
                return row
        elif row and not (row.whole or row.colon):  # from afar, it may end a column of prose
            row = None
        if _likeliest(words).endswith(":"):
            return row
        column = self._over(quad, cell, height)
        if not (row and column):
            return row or column
        if column.caption.label in GENERAL and AMOUNT in row.caption.kinds:
            return replace(row, currency=row.currency or column.currency)
        return row if row.headed else column

    def unit(self, quad: Points) -> Match | None:
        phrase = self._layout.neighbours.beside(quad, LEFT, NEAR, UNIT_LENGTH)
        if not (phrase and self._may_be_words(phrase, quads.extent(quad)[1])):
            return None
        lattice = self._recognizer.read(self._layout.picture, [phrase.window])
        return matching.likeliest(lattice.search(ANY_STRING, SEARCH), matching.at_start)

    def opens_line(self, quad: Points) -> bool:
        """Whether words follow the number and its dash, and nothing stands before it."""
        beside, height = self._layout.neighbours.beside, quads.extent(quad)[1]
        after = beside(quads.lengthened(quad, DASH, 0), LEFT, NEAR, UNIT_LENGTH)
        words = after and not after.walled and self._may_be_words(after, height)
        return bool(words and not beside(quad, RIGHT, NEAR, UNIT_LENGTH))

    def _phrase_before(self, quad: Points, height: float) -> Phrase | None:
        """The first one on its right. A sign, a tick box or a speck is passed over."""
        beside = self._layout.neighbours.beside
        first = beside(quad, RIGHT, FAR, CAPTION_LENGTH)
        if first is None or first.walled or _width(first.window) > MIN_WORD * height:
            return first
        past = (first.window[1, 0] - quad[1, 0]) / height
        second = beside(quads.lengthened(quad, 0, past), RIGHT, FAR - past, CAPTION_LENGTH)
        return second and replace(second, gap=second.gap + past)

    def _words_of(self, phrase: Phrase, height: float) -> Spellings:
        """Beyond a wall, the whole cell is read."""
        cell = self._layout.cell_of(phrase.start)
        if phrase.walled and cell in self._layout.cells:
            return {} if cell in self._number_cells else self._text_in([self._bounds(cell)], height)
        if not self._may_be_words(phrase, height):
            return {}
        return {GOES_ON * phrase.cut + text: p for text, p in self._read([phrase.window]).items()}

    def _over(self, quad: Points, cell: Cell | None, height: float) -> Match | None:
        """A caption that stands alone just above it, or the heading of its column."""
        if not (cell and self._layout.grids[cell[0]].ruled and cell in self._number_cells):
            box = self._layout.neighbours.above(quad, height, ABOVE)
            if box is not None and (match := self._stacked(box, height)):
                return match
        return self._heading(cell, height) if cell else None

    def _heading(self, cell: Cell, height: float) -> Match | None:
        """The nearest words above a cell. The cells on the way share the answer."""
        (grid, row, column), passed, match = cell, [], None
        ruled = self._layout.grids[grid].ruled
        for above in ((grid, each, column) for each in range(row - 1, 0, -1)):
            if above in self._headings:
                match = self._headings[above]
                break
            passed.append(above)
            if (words := self._words_in(above, height)) is not None:
                box = self._bounds(above)
                match = _alone(words) if ruled else self._stacked(box, height, words)
                break
        else:
            match = None if ruled else self._over_grid((grid, 1, column), height)
        self._headings |= dict.fromkeys(passed, match)
        return match

    def _over_grid(self, top: Cell, height: float) -> Match | None:
        """Without rules, headings that stand a little apart are not counted as a table's row."""
        if top not in self._number_cells or top not in self._layout.cells:
            return None
        box = self._layout.neighbours.above(self._bounds(top), height, MAX_ROW_PITCH)
        return None if box is None else self._stacked(box, height)

    def _words_in(self, cell: Cell, height: float) -> Spellings | None:
        """None, if it is empty or holds a number."""
        if cell not in self._layout.cells or cell in self._number_cells:
            return None
        box = self._bounds(cell)
        words = self._text_in([box], height)
        number = matching.is_number(_likeliest(words)) if words else self._meets_number(box, 0)
        return None if number else words

    def _stacked(self, box: Points, height: float, words: Spellings | None = None) -> Match | None:
        """The caption in a box, which may begin on the line above: no rules show its limits."""
        if self._meets_number(box, NEAR * height):  # it is one, or the caption of another
            return None
        match = _alone(words or self._text_in([box], height))
        upper = self._layout.neighbours.above(box, height, SAME_HEADING)
        if upper is None or _is_long(upper, height) or self._meets_number(upper, 0):
            return match
        whole = _alone(self._text_in([upper, box], height))
        return whole or (match if match and match.headed else None)

    @cached_property
    def _number_cells(self) -> set[Cell | None]:
        return {self._layout.cell_of(q) for q in self._numbers if self._layout.fills_cell(q)}

    @cached_property
    def _number_boxes(self) -> Points:
        """(4, n): left, top, right and bottom."""
        corners = np.reshape(self._numbers, (-1, 4, 2))
        return np.hstack([corners.min(axis=1), corners.max(axis=1)]).T

    def _meets_number(self, box: Points, reach: float) -> bool:
        """Whether a number lies in an upright box, or within `reach` pixels left of it."""
        (left, top, right, bottom), (x0, y0), (x1, y1) = self._number_boxes, box[0], box[2]
        middles = (top + bottom) / 2
        return bool(((right > x0 - reach) & (left < x1) & (middles > y0) & (middles < y1)).any())

    def _may_be_words(self, phrase: Phrase, height: float) -> bool:
        (x, y), (left, top, right, bottom) = phrase.start[0], self._number_boxes
        on_number = ((left < x) & (x < right) & (top < y) & (y < bottom)).any()
        return not on_number and _width(phrase.window) > MIN_WORD * height

    def _bounds(self, cell: Cell) -> Points:
        return self._layout.neighbours.bounds(self._layout.cells[cell])

    def _text_in(self, boxes: Sequence[Points], height: float) -> Spellings:
        """Nothing, if they hold too much text for a caption."""
        if any(_is_long(box, height) for box in boxes):
            return {}
        lines = [line for box in boxes for line in self._layout.neighbours.lines(box, height)]
        if len(lines) > MAX_LINES:
            return {}
        return self._read(lines) if lines else {"": 1.0}

    def _read(self, windows: Sequence[Points]) -> Spellings:
        return correcting.spellings(self._recognizer.read(self._layout.picture, windows))


def _width(box: Points) -> float:
    return float(box[1, 0] - box[0, 0])


def _is_long(box: Points, height: float) -> bool:
    return _width(box) > CAPTION_LENGTH * height


def _likeliest(spellings: Spellings) -> str:
    return next(iter(spellings), "").strip()


def _before(spellings: Spellings) -> Match | None:
    """A unit before a number is that of the number before."""
    match = matching.likeliest(spellings, matching.at_end)
    return match if match and match.caption.label not in UNITS else None


def _alone(spellings: Spellings) -> Match | None:
    match = matching.likeliest(spellings, matching.at_end)
    return match if match and match.whole else None
