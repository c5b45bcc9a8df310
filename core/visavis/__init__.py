"""Face verification on video: everything that needs no server."""
