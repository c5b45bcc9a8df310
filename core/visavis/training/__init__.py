"""Making and calibrating a world."""
