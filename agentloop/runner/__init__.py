"""Plans runs and carries them out: preflight, concurrency, budget and resume."""
