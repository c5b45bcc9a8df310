"""What the server keeps. Start at `store.Storage`; `folder` is light enough for clients to import."""
