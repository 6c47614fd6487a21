"""Shows HTML in Chromium, with no scripts, no network, and no files but the scenario's."""
