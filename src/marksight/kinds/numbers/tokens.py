"""A number as it stands on the page, before anything is known of its kind."""

import re
from dataclasses import dataclass
from functools import cached_property
from operator import add

from marksight.kinds.numbers.symbols import COLON, LATIN, PERSIAN, SHEBA, THOUSANDS, TO_LATIN
from marksight.lattice.grammar import OTHER

_TOKEN = re.compile(rf"({SHEBA}[ -]*|\+)?([0-9]+(?:(?:[,.| ]| ?[/-] ?)[0-9]+)*)")
_BOXED = re.compile(r"(?<![0-9])[0-9](?:[| ]*\|[| ]*-?[| ]*[0-9](?![0-9])){3,}")
_SPACED = re.compile(r"(?<![0-9])[0-9](?: [0-9](?![0-9])){7,}")  # fewer may be a list
# Small Latin letters pass for Persian digits: the "rr" of "Gurr,1970" for ۲۲.
_LETTERS = re.compile(r"(?<![\d,./])[۰-۹]{1,2}(?=,? ?[0-9]{4}(?!\d))")
# A comma's tail is easily lost. Between two others, or before them, a point is one.
_LOST_TAIL = re.compile(r"(?<![\d,.])(?=(?:[\d.]*,){2})\d{1,3}(?:[,.]\d{3})+,\d{3}(?![\d,])")
_TIME = re.compile(
    r"(?<![0-9])(?<![0-9][:/.,])(?:[01]?[0-9]|2[0-4])(?::[0-5][0-9]){1,2}(?![:/]?[0-9])"
)


@dataclass(frozen=True)
class NumberToken:
    """Groups of ASCII digits from left to right, with one sign between each and the next.

    `prefix` is IR, + or nothing. `span` is where it lies in its line's spelling.
    """

    groups: tuple[str, ...]
    signs: str = ""
    prefix: str = ""
    span: tuple[int, int] = (0, 0)

    @cached_property
    def digits(self) -> str:
        return "".join(self.groups)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.groups))

    @property
    def loose(self) -> bool:
        """Whether only spaces and hyphens part its groups, or nothing does."""
        return not self.signs.strip(" -")

    @property
    def thousands(self) -> bool:
        return (
            len(self.sizes) > 1
            and self.sizes[0] <= 3
            and set(self.sizes[1:]) == {3}
            and self.groups[0][0] != "0"
        )

    @property
    def odd_comma(self) -> bool:
        """Whether its one sign is a comma that parts no thousands: many fonts' decimal mark."""
        return self.signs == THOUSANDS and self.sizes[1] != 3

    @property
    def is_time(self) -> bool:
        return COLON in self.signs

    @property
    def is_quantity(self) -> bool:
        """Whether it could be negative: no date, time or code."""
        code = len(self.groups[0]) > 1 and self.groups[0][0] == "0"
        date = self.signs == "//" and not self.thousands
        return not (
            code
            or date
            or self.prefix
            or set(self.signs) & set("-:")
            or (" " in self.signs and not self.thousands)
        )

    @property
    def written(self) -> str:
        """With the signs between its groups."""
        return self.prefix + "".join(map(add, self.groups, [*self.signs, ""], strict=False))

    def sides(self, spelling: str) -> tuple[str, str]:
        """What stands left and right of it in its line, each from the number outward."""
        return spelling[: self.span[0]][::-1], spelling[self.span[1] :]

    def mixes_scripts(self, spelling: str) -> bool:
        own = set(spelling[slice(*self.span)])
        return bool(own.intersection(PERSIAN) and own.intersection(LATIN))

    def reversed(self) -> NumberToken:
        """After a Persian word, groups parted by spaces or hyphens are shown last one first."""
        return NumberToken(self.groups[::-1], self.signs[::-1], self.prefix, self.span)

    def part(self, first: int, last: int) -> NumberToken:
        """The groups from `first` up to but not including `last`."""
        start, stop = self.span
        unit = (stop - start) / (len(self.digits) + len(self.signs))
        left, right = (sum(self.sizes[:index]) + index for index in (first, last))
        span = start + round(left * unit), start + round((right - 1) * unit)
        signs = self.signs[first : last - 1]
        return NumberToken(self.groups[first:last], signs, "" if first else self.prefix, span)


def mended(spelling: str) -> str:
    """The spelling without the slips that its own form shows."""
    spelling = _LETTERS.sub(OTHER, spelling)
    return _LOST_TAIL.sub(lambda found: found[0].replace(".", THOUSANDS), spelling)


def tokens_in(spelling: str) -> list[NumberToken]:
    """Each stretch of digits and signs in a line. One may yet turn out to be several numbers."""
    line = spelling.translate(TO_LATIN)
    # Boxed or widely spaced digits are one number. Rules pad it, so that later spans stay true.
    for apart in (_BOXED, _SPACED):
        line = apart.sub(lambda found: re.sub("[| ]", "", found[0]).ljust(len(found[0]), "|"), line)
    tokens = [
        NumberToken(tuple(time[0].split(COLON)), COLON * time[0].count(COLON), "", time.span())
        for time in _TIME.finditer(line)
    ]
    line = _TIME.sub(lambda time: OTHER * len(time[0]), line)
    for found in _TOKEN.finditer(line):
        parts = re.split("([^0-9]+)", found[2])
        signs = "".join(sign.strip() or " " for sign in parts[1::2])
        end = len(line) - len(line[found.end() :].lstrip("|"))
        prefix = (found[1] or "").rstrip(" -")
        tokens.append(NumberToken(tuple(parts[::2]), signs, prefix, (found.start(), end)))
    return sorted(tokens, key=lambda token: token.span)
