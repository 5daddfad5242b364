"""Raw text: JSON, JSONL, CSV and plain lines in; entities or tokens out."""
