"""The checks that `inglenook doctor` runs, and its bug report."""
