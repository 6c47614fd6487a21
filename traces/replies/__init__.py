"""A real model's replies on the replica suite, from which `agentloop demo` makes its run."""
