"""Sentences, spans, tag schemes, the array decoder, the tokenizer and errors."""
