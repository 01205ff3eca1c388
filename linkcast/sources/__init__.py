"""Downloads, and one reader per format. Every reader ends in `Events`."""
