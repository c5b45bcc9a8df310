"""Finding, following, aligning and judging faces."""
