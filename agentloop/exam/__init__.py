"""Pictures whose answers are known, and the grading of a judge by them."""
