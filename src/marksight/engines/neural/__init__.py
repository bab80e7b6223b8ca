"""The neural engine: a detector and a line reader, run by ONNX Runtime."""
