"""What light, lens and JPEG do to a picture."""

import cv2
import numpy as np

from marksight.pyramid import Pixels

_NOISE = np.random.default_rng(0).standard_normal(1 << 21, dtype=np.float32)  # cheaper than drawing


def expose(pixels: Pixels, detail: float, rng: np.random.Generator) -> Pixels:
    """Degrade a picture but keep characters legible whose smaller side is `detail` pixels."""
    height, width = pixels.shape
    values = pixels.astype(np.float32)
    if rng.random() < 0.5:  # uneven light, or a shadow with an edge
        light = cv2.resize(
            rng.random((3, 4), np.float32), (width, height), interpolation=cv2.INTER_CUBIC
        )
        if rng.random() < 0.35:
            light = ((light - 0.5) * rng.uniform(5, 40)).clip(0, 1)
        values *= 1 - np.float32(rng.uniform(0.1, 0.55)) * light
    blur = (detail - 2) * rng.uniform(0, 0.13) * (rng.random() < 0.7)
    if blur > 0.3:
        smear = rng.uniform(0.4, 1) if rng.random() < 0.2 else 1
        values = np.asarray(cv2.GaussianBlur(values, (0, 0), blur, sigmaY=blur * smear), np.float32)
    if rng.random() < 0.35:
        soft = cv2.GaussianBlur(values, (0, 0), rng.uniform(0.6, 1.4))
        values += np.float32(rng.uniform(0.3, 1.5)) * (values - soft)
    if rng.random() < 0.25:  # haze or dusk
        gain = rng.uniform(0.45, 1)
        values = values * np.float32(gain) + np.float32(rng.uniform(0, 255 * (1 - gain)))
    start = rng.integers(len(_NOISE) - values.size)
    grain = _NOISE[start : start + values.size].reshape(values.shape)
    values += grain * np.float32(min(rng.exponential(1.8), detail * 0.5))
    result = values.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.7:
        quality = int(rng.integers(max(int(95 - 5 * detail), 30), 96))
        encoded = cv2.imencode(".jpg", result, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        result = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)
    return result
