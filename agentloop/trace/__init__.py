"""A run on disk: the schemas of its files, and the store that reads and writes them."""
