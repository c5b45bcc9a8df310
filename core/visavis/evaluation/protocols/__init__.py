"""Which samples of a data set train, which set fusion and thresholds, and which are tested."""
