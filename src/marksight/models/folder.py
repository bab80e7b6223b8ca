"""A model folder: two ONNX networks and `model.json`, which describes them."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from marksight.errors import ModelError, describe
from marksight.io import atomic
from marksight.models.calibration import Calibration
from marksight.models.migration import FORMAT_VERSION, migrated
from marksight.models.network import Network
from marksight.models.tensors import StripShape

SHIPPED = Path(__file__).parent
DESCRIPTION = "model.json"
OBJECTS = "objects"  # the name of the object detector, and of the shipped one's folder
CLASSIFIER = "classifier"  # the name of the network that judges close-ups of objects
CAPTIONS = "captions"  # the name of the recognizer of the captions of numbers


@dataclass(frozen=True)
class Model:
    folder: Path
    kind: str
    alphabet: str
    strip: StripShape
    calibration: Calibration
    hints: bool = False  # whether the detector has an output for marks too small to point at

    @classmethod
    def load(cls, folder: Path) -> Model:
        try:
            fields = migrated(json.loads((folder / DESCRIPTION).read_bytes()), folder)
            strip = StripShape(**{name: int(value) for name, value in fields["strip"].items()})
            calibration = Calibration.of(fields["calibration"])
            kind, alphabet, hints = fields["kind"], fields["alphabet"], bool(fields["hints"])
            return cls(folder, kind, alphabet, strip, calibration, hints)
        except OSError as error:
            raise ModelError(
                f"{folder}: not a model folder: {DESCRIPTION}: {describe(error)}"
            ) from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{folder / DESCRIPTION} is damaged: {error!r}") from error

    def network(self, name: str, channels: int) -> Network:
        """The "detector" or the "reader", which must have so many outputs."""
        network = Network(self.folder / f"{name}.onnx")
        if network.channels != channels:
            raise ModelError(f"{self.folder} is damaged: {name}.onnx does not fit {DESCRIPTION}")
        return network

    @property
    def objects(self) -> Path:
        """The object detector's file."""
        return self._own_or_shipped(OBJECTS)

    @property
    def classifier(self) -> Path:
        return self._own_or_shipped(CLASSIFIER)

    @property
    def captions(self) -> Path:
        """The caption recognizer's file."""
        return self._own_or_shipped(CAPTIONS)

    def _own_or_shipped(self, name: str) -> Path:
        """A folder that lacks this network borrows the shipped one."""
        own = self.folder / f"{name}.onnx"
        return own if own.exists() else SHIPPED / name / own.name

    def copy_to(self, folder: Path, without: str) -> None:
        """Its files, but for those of one network."""
        for file in self.folder.iterdir():
            if file.suffix in (".onnx", ".npz", ".json") and file.stem != without:
                shutil.copyfile(file, folder / file.name)

    def save(self) -> None:
        fields = (
            {"version": FORMAT_VERSION}
            | asdict(self)
            | {"calibration": self.calibration.to_fields()}
        )
        del fields["folder"]
        atomic.write_text(self.folder / DESCRIPTION, json.dumps(fields, indent=2) + "\n")
