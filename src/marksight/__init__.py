"""Read identification marks from pictures."""

from importlib import import_module
from typing import TYPE_CHECKING

from marksight.errors import MarksightError, ModelError, PictureError, TableError
from marksight.results import Alternative, Mark, Reason, Result, Table

if TYPE_CHECKING:
    from marksight.forms import FormReader
    from marksight.kinds.fleet import Fleet
    from marksight.kinds.numbers.reading_order import in_reading_order
    from marksight.reader import Reader

__version__ = "0.4.1"
__all__ = [
    "Alternative",
    "Fleet",
    "FormReader",
    "Mark",
    "MarksightError",
    "ModelError",
    "PictureError",
    "Reader",
    "Reason",
    "Result",
    "Table",
    "TableError",
    "in_reading_order",
]

# Loaded on first use, so that the command can limit NumPy's threads before NumPy starts.
_LAZY = {
    "Reader": "marksight.reader",
    "FormReader": "marksight.forms",
    "Fleet": "marksight.kinds.fleet",
    "in_reading_order": "marksight.kinds.numbers.reading_order",
}


def __getattr__(name: str) -> object:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
