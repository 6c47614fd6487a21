"""Measures a page in each of its windows, with the checks that measure a drawing."""
