"""Give each text line of a page its caption and its unit, to be read only if they are needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from marksight.detection.layout.scene import PageScene
from marksight.detection.locating import Scene
from marksight.engines.engine import TextLine
from marksight.engines.neural.word_recognition import WordRecognizer
from marksight.kinds.numbers.captions.lexicon import ALPHABET
from marksight.kinds.numbers.captions.matching import Match
from marksight.kinds.numbers.captions.page import PageCaptions
from marksight.lattice.fusion import fuse
from marksight.lattice.grammar import ANY_STRING, OTHER
from marksight.lattice.lattice import PRINT

SURE = 0.8  # that a text line is a number; the letters of a caption often pass for digits


@dataclass(frozen=True, kw_only=True)
class CaptionedLine(TextLine):
    page: PageCaptions

    @cached_property
    def caption(self) -> Match | None:
        return self.page.caption(self.quad)

    @cached_property
    def unit(self) -> Match | None:
        return self.page.unit(self.quad)

    @cached_property
    def opens_line(self) -> bool:
        return self.page.opens_line(self.quad)


class CaptionReader:
    """The network in `file` is loaded with the first page, as crops do not need it."""

    def __init__(self, file: Path) -> None:
        self._file = file

    @cached_property
    def _recognizer(self) -> WordRecognizer:
        return WordRecognizer.load(self._file, ALPHABET)

    def annotated(self, scene: Scene, lines: list[TextLine]) -> list[TextLine]:
        if not (lines and isinstance(scene, PageScene)):
            return lines
        page = PageCaptions(
            self._recognizer, scene.layout, [line.quad for line in lines if _is_number(line)]
        )
        return [CaptionedLine(**vars(line), page=page) for line in lines]


def _is_number(line: TextLine) -> bool:
    spellings = fuse([lattice.search(ANY_STRING, PRINT) for lattice in line.lattices])
    return sum(p for text, p in spellings.items() if OTHER not in text and text.strip()) > SURE
