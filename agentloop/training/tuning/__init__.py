"""`agentloop tune`: gepa looks for better texts on the training families, and a held-out run tests them."""
