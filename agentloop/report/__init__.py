"""The static site and the exports. This package only reads runs."""
