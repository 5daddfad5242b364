"""Words to arrays to tags. Only the fp32 reference imports torch."""
