"""Taggers over a stack of embeddings: the BiLSTM-CRF and HSA.

Shapes: B sentences padded to T words, time first; U word types padded to L bytes.
"""
