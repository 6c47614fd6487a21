"""One small protocol for calling a model, and its back ends."""
