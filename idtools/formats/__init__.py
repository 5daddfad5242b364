"""Bytes to blocks and back, and the model folder."""
