"""Recipes, the one training loop, and export."""
