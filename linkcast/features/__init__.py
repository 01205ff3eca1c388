"""Text vectors, Node2Vec and pair features."""
