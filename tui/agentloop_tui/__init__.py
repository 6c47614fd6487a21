"""The Textual app that replays runs. It reads files and calls no model."""
