"""The web console: a static page, and a bridge from it to the service."""
