import linkcast  # noqa: F401  (before torch, as in the stages, for its OpenMP setting)
