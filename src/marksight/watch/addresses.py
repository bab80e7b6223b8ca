"""URLs, which may hold passwords in their user part, their path or their query."""

import os
import re
from collections.abc import Collection
from urllib.parse import SplitResult, unquote, urlsplit

from marksight.errors import MarksightError

_URL = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]+:/|[^/\\]+:(?![/\\]).*@", re.DOTALL)


def is_url(source: str) -> bool:
    """Also true of a URL typed with a slash too few or without its scheme."""
    return bool(_URL.match(source)) and not os.path.exists(source)


def shown(source: str) -> str:
    """A path as it is; of a URL, only the scheme, host and port."""
    if not is_url(source):
        return source
    match = re.fullmatch(
        r"([A-Za-z0-9+.-]+://)(?:[^/?#]*@)?([\w.-]+|\[[0-9A-Fa-f:]+])(:[0-9]+)?(?:[/?#][^@]*)?",
        source,
    )
    return "".join(match.groups("")) if match else "(a URL)"


def split(url: str, schemes: Collection[str], purpose: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        plain = url.isprintable() and url == url.strip()
        if plain and parts.scheme in schemes and parts.hostname and parts.port != 0:
            parts.hostname.encode("idna")
            return parts
    except ValueError:
        pass
    raise MarksightError(
        f"{purpose}: {shown(url) if is_url(url) else 'this'} cannot be used: give a scheme "
        f"({', '.join(schemes)}) and a host, and in a password write @ / # ? as %40 %2F %23 %3F"
    )


def credentials(parts: SplitResult) -> tuple[str, str] | None:
    if parts.username is None:
        return None
    return unquote(parts.username), unquote(parts.password or "")
