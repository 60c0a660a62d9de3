"""English wording: fixed phrases, and numbers and dates as they are said."""
