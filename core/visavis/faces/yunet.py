"""YuNet (Wu, Peng, Yu 2023), run by ONNX Runtime: less than half the cost of OpenCV's own `FaceDetectorYN`."""

from pathlib import Path

import cv2
import numpy as np

from visavis.arrays import Pixels
from visavis.faces.geometry import Detection, shrunk
from visavis.networks import Network

_STRIDES = (8, 16, 32)
_MIN_CONFIDENCE = 0.6
_MAX_OVERLAP = 0.3
_WINDOW_SIDE = 160


class YuNet:
    median_frames = 1
    tilt_gain = 2.0  # its landmarks show about a third of a tilt

    def __init__(self, path: Path) -> None:
        self._network = Network(path, any_size=True)

    def find(self, picture: Pixels) -> list[Detection]:
        height, width = picture.shape[:2]
        padded = cv2.copyMakeBorder(picture, 0, -height % _STRIDES[-1], 0, -width % _STRIDES[-1], cv2.BORDER_CONSTANT)
        outputs = dict(zip(self._network.outputs, self._network(padded), strict=True))
        rows = []
        for stride in _STRIDES:
            squared = (outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
            cells = np.flatnonzero(squared > _MIN_CONFIDENCE**2)
            if len(cells):
                down, across = np.divmod(cells, padded.shape[1] // stride)
                boxes = outputs[f"bbox_{stride}"][0, cells].astype(np.float64)
                offsets = np.hstack([boxes[:, :2], outputs[f"kps_{stride}"][0, cells]]).view(np.complex128)
                points = (offsets + (across + 1j * down)[:, None]) * stride
                sizes = (np.exp(boxes[:, 2:]) * stride).tolist()
                rows += [
                    Detection(complex(point[0]), size[0], size[1], point[1:], confidence)
                    for point, size, confidence in zip(points, sizes, np.sqrt(squared[cells]).tolist(), strict=True)
                ]
        rectangles = [(*face.edges[:2], face.width, face.height) for face in rows]
        return [rows[i] for i in cv2.dnn.NMSBoxes(rectangles, [face.confidence for face in rows], 0, _MAX_OVERLAP)]

    def locate(self, window: Pixels) -> list[Detection]:
        small, back = shrunk(window, _WINDOW_SIDE)
        return [face.mapped(back) for face in self.find(small)]
