"""The server as a process: its settings, its start and its stop."""
