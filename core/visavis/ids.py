"""Subject and camera ids: opaque text, compared in composed form."""

import unicodedata

from visavis.errors import BadInputError, LimitError
from visavis.limits import MAX_ID_CHARACTERS


def canonical_id(text: str, kind: str = "subject") -> str:
    """The NFC form of `text`, so that composed and decomposed accents are one id."""
    text = unicodedata.normalize("NFC", text)
    if len(text) > MAX_ID_CHARACTERS:
        raise LimitError(f"the {kind} id has {len(text)} characters; use at most {MAX_ID_CHARACTERS}")
    if not text.strip():
        raise BadInputError(f"the {kind} id is empty; give it a name")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise BadInputError(f"the {kind} id {text!r} holds a control character or is not valid text; remove it")
    return text
