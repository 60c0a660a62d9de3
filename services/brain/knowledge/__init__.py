"""Provides the skills' facts. Each large library is loaded when it is first needed."""
