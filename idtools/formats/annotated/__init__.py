"""Corpora whose labels are not in columns: inline tags, and JSON records with spans."""
