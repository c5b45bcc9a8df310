"""`visavis demo`: real people against the real server."""
