"""The text beside a picture."""
