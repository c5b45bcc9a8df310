"""Scenes composed from ORL's photos. People 13 and up: the demo has the others."""

from functools import cache

import numpy as np

from visavis_services.demo.footage import footage, orl_photos, scene

SIZE = (480, 360)
FPS = 15
SUBJECT, STRANGER, THIRD = 21, 25, 33
photos = cache(orl_photos)


def acting(person, seconds, photo=7, seed=0):
    return footage([photos(person)[photo]], round(seconds * FPS), size=SIZE, seed=seed)


def nobody(seconds):
    return [np.full((SIZE[1], SIZE[0], 3), 60, np.uint8)] * round(seconds * FPS)


def placed(person, x, height=0.5, background=None, photo=7):
    return scene(photos(person)[photo], SIZE, height=height, centre=(x, 0.5), background=background)


def beside(frames, person, x=0.86, height=0.5):
    return [placed(person, x, height, frame) for frame in frames]


def timed(frames, start=0.0):
    return [(start + index / FPS, frame) for index, frame in enumerate(frames)]
