"""How alike two pictures look. It takes pixels, and knows nothing of drawings or scenarios."""
