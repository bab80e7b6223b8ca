"""How likely a reading is to be a number, by its form and its neighbours.

The odds are a product of one factor for each feature that holds. The factors are fitted to rendered
pages by `benchmarks/farsi_priors.py`.
"""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path

from marksight.decoding.resolver import Setting
from marksight.kinds.numbers import grouping
from marksight.kinds.numbers.signs import Signs
from marksight.kinds.numbers.tokens import NumberToken
from marksight.lattice.grammar import OTHER

FILE = Path(__file__).with_suffix(".json")
FACTORS: dict[str, float] = json.loads(FILE.read_bytes())

# Among words, alef passes for 1, ain for 4, heh for 5 and waw for 9; a full stop adds a 0.
_LETTER = re.compile("0?[1459]|55")
# Each is matched on both sides, from the number outward.
_WORD = re.compile(rf"[.,]?{OTHER}")
_POINT = re.compile("[.,]")  # which may be a zero that is set low
_NUMBER = re.compile(r"[ ,.]{1,2}\d")


def features(spelling: str, token: NumberToken, signs: Signs, setting: Setting) -> tuple[str, ...]:
    """The names of the features that hold for one token of a line."""
    sides, digits = token.sides(spelling), token.digits
    touching, zeros = any(map(_WORD.match, sides)), not digits.strip("0")
    in_text, in_cell = setting in (Setting.PAGE, Setting.FIELD), setting is Setting.CELL
    lone = len(digits) == 1 and not zeros
    holds = {
        "irregular signs": not grouping.is_regular(token, in_cell),
        "mixed scripts": token.mixes_scripts(spelling),
        "touching a word": touching,
        "beside a number": any(map(_NUMBER.match, sides)),
        "beside a point": any(map(_POINT.match, sides)),
        "beside a point, without words": any(map(_POINT.match, sides)) and not in_text,
        "only zeros": zeros and (in_text or (in_cell and digits != "0")),
        "short with a leading zero": not zeros
        and re.fullmatch(r"0\d{1,4}", token.written)
        and in_text,
        "like a letter": in_text and _LETTER.fullmatch(digits),
        "two digits": in_text and len(digits) == 2 and not zeros,
        "lone digit": in_text and lone,
        "lone nine": in_text and digits == "9",  # a waw alone is "and", the commonest word
        "lone digit touching a word": in_text and lone and touching,
        "lone digit with signs": in_text
        and lone
        and (signs.bracketed or signs.percent or "-" in sides[0][:1] + sides[1][:1]),
        "lone digit without words": in_text and lone and OTHER not in spelling,
        "lone digit in a cell": in_cell and lone,
        "zero in a cell": in_cell and digits == "0",
    }
    return tuple(name for name, value in holds.items() if value)


def odds(names: Iterable[str]) -> float:
    """Against 1 for an ordinary number."""
    return math.prod(map(FACTORS.__getitem__, names))
