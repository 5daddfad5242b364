"""The front end of the BiLSTM-CRF and HSA: a feeder makes the arrays of each embedder."""
