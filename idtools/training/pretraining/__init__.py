"""Models made from unlabelled text. The language models train in the one loop."""
