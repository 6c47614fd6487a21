"""The `replica` suite: pictures to trace within a length limit."""

FAMILIES = (
    "brush-lettering",
    "flowering-branch",
    "marbled-paper",
    "mountain-lake",
    "relief-map",
    "still-life",
    "street-plan",
)
"""Each is the file of that name beside this one, with a function `paint(dice, level)`."""
