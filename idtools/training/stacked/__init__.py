"""The BiLSTM-CRF and HSA, ready to train: their embeddings, from wherever those come."""
