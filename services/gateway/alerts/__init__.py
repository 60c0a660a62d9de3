"""Delivers the brain's scheduled items, lists and announcements to screens and speakers."""
