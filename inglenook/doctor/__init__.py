"""`doctor`'s checks, and its report."""
