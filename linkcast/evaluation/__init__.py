"""Metrics, ranks and intervals."""
