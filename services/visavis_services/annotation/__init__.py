"""A video of what the server saw, for `visavis verify --annotate`."""
