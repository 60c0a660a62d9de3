"""The brain service answers a question with a skill, or else with the language model."""
