"""Rules that turn written forms into words. `common.lang.en.rewrite` applies them in order."""
