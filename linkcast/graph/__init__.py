"""Snapshots, folds, walks and negative sampling."""
