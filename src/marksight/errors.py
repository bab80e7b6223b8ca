"""Errors whose message is written for the user."""


class MarksightError(Exception):
    """Something that the user gave cannot be used; the message says why."""


class PictureError(MarksightError):
    """A picture cannot be read."""


class TableError(MarksightError):
    """A fleet list or a labels file cannot be understood."""


class ModelError(MarksightError):
    """A model folder is missing, damaged or from a later release."""


def describe(error: OSError) -> str:
    """The system's words for a failure, without its error number or path."""
    return (error.strerror or str(error)).lower()
