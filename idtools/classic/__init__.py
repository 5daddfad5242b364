"""The feature taggers: a CRF and a maximum-entropy model. Neither needs torch."""
