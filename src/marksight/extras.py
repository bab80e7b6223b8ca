"""Say which extra to install before a feature trips over its absence."""

from importlib.util import find_spec

from marksight.errors import MarksightError


def require(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise MarksightError(
            f"{purpose} needs the '{extra}' extra: pip install 'marksight[{extra}]'"
        )
