"""The stages that carry a stream, as plain classes, and the round that runs them."""
