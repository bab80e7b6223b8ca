"""Run a trained network."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from marksight.errors import ModelError, describe

Forward = Callable[[NDArray[Any]], NDArray[Any]]  # a batch in, a batch out; tests give their own


class Network:
    """One ONNX file, run on the calling thread. Several threads may call it at once."""

    def __init__(self, file: Path) -> None:
        import onnxruntime  # slow to load, and not needed to read a fleet list

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every picture size
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(
                file.read_bytes(), options, ["CPUExecutionProvider"]
            )
        except OSError as error:
            raise ModelError(f"{file}: {describe(error)}") from error
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise ModelError(f"{file} is damaged: it is not a network that can be run") from error

    @classmethod
    def checked(cls, file: Path, channels: int, what: str) -> Network:
        """One that must have so many outputs to be `what` its name says."""
        network = cls(file)
        if network.channels != channels:
            raise ModelError(f"{file} is damaged: it is no {what}")
        return network

    @property
    def channels(self) -> int:
        return self._session.get_outputs()[0].shape[1]

    def __call__(self, batch: NDArray[Any]) -> NDArray[Any]:
        return self._session.run(None, {"input": batch})[0]
