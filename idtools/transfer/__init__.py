"""Carrying labels from one language to another: translation, projection and votes."""
