"""Each reason for a decision in words, for the command line and the console."""

from visavis.decision.results import Reason

EXPLANATIONS = {
    Reason.MATCH: "the faces match",
    Reason.NO_MATCH: "the faces do not match",
    Reason.SPOOF: "this looks like a picture of a face, not a live person",
    Reason.NO_FACE: "no face was found; use a source that shows the person",
    Reason.POOR_QUALITY: "no frame was good enough; use a larger, sharper, well-lit view of the face",
    Reason.SEVERAL_FACES: "several people are in view; show one at a time",
    Reason.CAMERAS_DISAGREE: "the cameras show different people; point them all at one",
    Reason.TOO_FEW_FRAMES: "the video has too few distinct frames; send a longer one",
    Reason.CAMERA_MISSING: "a camera sent nothing usable; check it or leave it out",
    Reason.GREYSCALE: "liveness cannot be checked without colour; use a colour camera, or turn liveness off",
}
