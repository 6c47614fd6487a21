"""The drawing loop. It is handed a prompt, and never sees a rubric or a judge."""
