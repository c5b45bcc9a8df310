"""Error rates, their uncertainty, and reports of them."""
