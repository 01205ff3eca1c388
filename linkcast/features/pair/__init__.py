"""Features of node pairs, for the ranker. Each block is computed from one history alone."""
