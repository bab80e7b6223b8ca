"""Time tagging beside plain reading, through the command with its start-up.

python benchmarks/tagging.py DATA
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from run import MARKSIGHT, seconds

from marksight.kinds import kind_named
from marksight.labels import load_labels

FILES, PER_FOLDER = 10_000, 1000


def command(*arguments: object) -> float:
    line = [*MARKSIGHT, *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds aircraft/")
    labels = parser.parse_args().data / "aircraft" / "labels.csv"
    files = [e.file for e in load_labels(labels, kind_named("aircraft"), ["split=test"])]
    with tempfile.TemporaryDirectory() as scratch:
        photos, many = Path(scratch) / "photos", Path(scratch) / "many"
        photos.mkdir()
        for file in files:
            shutil.copyfile(file, photos / file.name)
        reading = command("read", photos)
        print(f"reading {len(files)} photos: {reading:.1f} s")
        for options in ((), ("--embed",)):
            tagging = command("tag", photos, *options)
            print(f"tagging {' '.join(options)}: {tagging:.1f} s, {tagging / reading:.2f}x")
            command("tag", photos, "--undo")
        # A second run opens no photo, so small ones stand in for 10,000 large ones.
        for index in range(FILES):
            (many / str(index // PER_FOLDER)).mkdir(parents=True, exist_ok=True)
            Image.new("L", (16, 16)).save(many / str(index // PER_FOLDER) / f"{index}.jpg")
        command("tag", many)
        print(f"a second run over {FILES} files: {command('tag', many):.1f} s")


if __name__ == "__main__":
    main()
