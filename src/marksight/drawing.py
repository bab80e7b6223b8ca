"""Draw marks' boxes and text on a picture."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from marksight.results import Mark

COLOURS = {"accepted": "#00d45a", "uncertain": "#ffb000"}


def draw_marks(picture: Image.Image, marks: Iterable[Mark], scale: float = 1.0) -> None:
    """Draw on an RGB picture in place. `scale` is its size against the one that was read."""
    size = max(max(picture.size) // 55, 12)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
    for mark in marks:
        corners = [(x * scale, y * scale) for x, y in mark.quad]
        colour = COLOURS[mark.status]
        pen.line([*corners, *corners[:2]], colour, max(size // 10, 1), joint="curve")
        text = f"{mark.text}{'?' if mark.status == 'uncertain' else ''} {mark.confidence:.2f}"
        xs, ys = zip(*corners, strict=True)
        x = max(min(min(xs), picture.width - pen.textlength(text, font) - 3), 3)
        y = min(ys) - 1.5 * size if min(ys) > 1.5 * size else max(ys) + 0.3 * size
        left, top, right, bottom = pen.textbbox((x, y), text, font)
        pen.rectangle((left - 3, top - 3, right + 3, bottom + 3), colour)
        pen.text((x, y), text, "black", font)
