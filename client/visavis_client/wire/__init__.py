"""Dataclasses and errors to protobuf and back. The client and the gateway share it, so each mapping exists once."""
