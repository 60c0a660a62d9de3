"""Speech turned into the family's own voice by their RVC model."""
