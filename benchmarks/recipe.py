"""The baseline: OpenCV's own YuNet and SFace recipe, with the weights that visavis uses."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from visavis.arrays import Floats, Pixels, unit
from visavis.models import SFACE, YUNET, model_file
from visavis.networks import with_float_weights


class Recipe:
    def __init__(self, models: Path | None, confidence: float = 0.9) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        self._detector = cv2.FaceDetectorYN.create(str(model_file(YUNET, models)), "", (320, 320), confidence)
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            file.write(with_float_weights(model_file(SFACE, models)).SerializeToString())
            file.flush()
            self._recogniser = cv2.FaceRecognizerSF.create(file.name, "")

    def embed(self, picture: Pixels) -> Floats:
        """Of the face nearest the centre; NaN if there is none."""
        height, width = picture.shape[:2]
        if tuple(self._detector.getInputSize()) != (width, height):
            self._detector.setInputSize((width, height))
        faces = self._detector.detect(picture)[1]
        if faces is None:
            return np.full(128, np.nan, np.float32)
        face = min(faces, key=lambda face: np.hypot(*(face[:2] + face[2:4] / 2 - (width / 2, height / 2))))
        return unit(self._recogniser.feature(self._recogniser.alignCrop(picture, face)).ravel())
