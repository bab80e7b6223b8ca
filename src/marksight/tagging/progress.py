"""Which photos of a folder are finished, so that a second run need not open them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

NAME = ".marksight-done"
VERSION = 1


class Progress:
    """One line a photo. It is only a shortcut: what was added is recorded with the keywords."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / NAME
        self._done: set[tuple[object, ...]] = set()
        with suppress(FileNotFoundError):
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a stop cut short
                    version, name, *rest = json.loads(line)
                    self._done.add((version, name, *rest))

    def _entry(self, photo: Path, embed: bool) -> tuple[object, ...]:
        status = photo.stat()
        return VERSION, photo.name, status.st_size, status.st_mtime_ns, embed

    def has(self, photo: Path, embed: bool) -> bool:
        """Unchanged since it was tagged in this way, or inside its file."""
        try:
            entry = self._entry(photo, True)
        except OSError:  # reading it will say why
            return False
        return entry in self._done or (*entry[:-1], embed) in self._done

    @property
    def has_embedded(self) -> bool:
        return any(entry[-1:] == (True,) for entry in self._done)

    def add(self, photo: Path, embed: bool) -> None:
        with self._file.open("a", encoding="ascii") as stream:
            stream.write("\n" + json.dumps(self._entry(photo, embed)))

    def forget(self, photos: Iterable[Path]) -> None:
        names = {photo.name for photo in photos}
        kept = [
            entry
            for entry in self._done
            if entry[1] not in names and (self._file.parent / str(entry[1])).exists()
        ]
        if kept:
            self._file.write_text("\n".join(map(json.dumps, kept)), "ascii")
        else:
            self._file.unlink(missing_ok=True)
