"""What happens to a matplotlib script inside the sandbox."""
