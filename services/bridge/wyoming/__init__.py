"""Speech to text, the voices and the brain, as services that Home Assistant can use."""
