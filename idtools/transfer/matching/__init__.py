"""Distant supervision: lists of names, found in text."""
