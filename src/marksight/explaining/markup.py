"""The few pieces of HTML that the page is made of. Plain strings are always escaped."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

from PIL import Image

STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 1000px; margin: 2em auto; padding: 0 1em }
h1 { overflow-wrap: anywhere } h2 { border-top: 1px solid #8886; padding-top: .8em }
h3 { margin: 1.2em 0 .3em } p { margin: .3em 0 .6em }
img { max-width: 100%; vertical-align: top; image-rendering: pixelated; border: 1px solid #8886 }
img.photo { image-rendering: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .2em .7em; text-align: left; border-bottom: 1px solid #8884; vertical-align: top }
.wide { overflow-x: auto }
.cells td { padding: .1em .3em; border: 0; font-size: 12px; text-align: center }
"""


class Html(str):
    """Text that is already markup."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))


def tag(name: str, *content: object, **attributes: str) -> Html:
    """`class_` gives the class attribute."""
    extras = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{extras}>{join(content)}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    lines = [tag("tr", *(tag("th", cell) for cell in header))]
    lines += [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    return tag("div", tag("table", *lines), class_="wide")


def shaded(rows: Iterable[Iterable[tuple[object, float]]]) -> Html:
    """A compact table whose cells are a text and a shade from 0 to 1."""
    lines = (
        tag(
            "tr",
            *(
                tag("td", text, style=f"background:rgba(40,140,255,{shade:.2f})")
                for text, shade in row
            ),
        )
        for row in rows
    )
    return tag("div", tag("table", *lines, class_="cells"), class_="wide")


def image(picture: Image.Image, description: str, zoom: int | None = None) -> Html:
    """A photo, or with `zoom` a small picture whose pixels are to be seen."""
    data, form = io.BytesIO(), "png" if zoom else "jpeg"
    picture.save(data, form)
    source = f"data:image/{form};base64,{base64.b64encode(data.getvalue()).decode()}"
    size = f'width="{picture.width * zoom}"' if zoom else 'class="photo"'
    return Html(f'<img src="{source}" alt="{escape(description)}" {size}>')


def page(title: str, *body: object) -> str:
    head = Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    whole = tag(
        "html",
        tag("head", head, tag("title", title), tag("style", Html(STYLE))),
        tag("body", *body),
        lang="en",
    )
    return f"<!doctype html>\n{whole}\n"
