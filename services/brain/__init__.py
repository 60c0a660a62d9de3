"""Answers: from a skill if one owns the question, and otherwise from the language model."""
