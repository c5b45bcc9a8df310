"""What the server does, whatever the transport. The gRPC gateway and the console both call it."""
