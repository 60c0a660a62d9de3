"""The family's voices, and the chain that speaks in them."""
