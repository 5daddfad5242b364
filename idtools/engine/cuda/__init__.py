"""The CUDA back end. docs/gpu.md says what has run on a card, and what only on a CPU."""
