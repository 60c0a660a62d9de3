"""Serves a page that guides a family through recording their voices."""
