"""The gateway, store, cache, console and command line."""
