"""Hands free: what a microphone that stays open hears, and which of it begins a turn."""
