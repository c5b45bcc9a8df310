"""Where input enters: photos, clips and cameras become chunks, and chunks become pictures."""
