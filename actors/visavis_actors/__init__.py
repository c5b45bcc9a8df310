"""The Ray actors that carry served streams, and the runtime that feeds them."""
