"""Say which extra to install before a feature trips over its absence."""

from importlib.util import find_spec

from marksight.errors import MarksightError


def require(
    extra: str, purpose: str, *modules: str, error: type[MarksightError] = MarksightError
) -> None:
    if not all(map(find_spec, modules)):
        raise error(f"{purpose} needs the '{extra}' extra: pip install 'marksight[{extra}]'")
