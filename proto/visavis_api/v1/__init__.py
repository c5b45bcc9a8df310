"""Version 1 of the gRPC API. `proto/generate.py` writes the other modules here from visavis.proto."""
