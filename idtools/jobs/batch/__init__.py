"""Many inputs, each to an output of its own: resumable, and safe beside other runs."""
