"""The networks and the CRF, in torch."""
