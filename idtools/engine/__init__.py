"""Words to arrays to tags. Only the fp32 reference and the CUDA back end import torch."""
