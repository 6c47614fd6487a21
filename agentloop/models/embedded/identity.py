"""What makes the embedded model's results comparable with one another."""

REPOSITORY = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
LABEL = "SmolVLM2-500M"

YES_THRESHOLD = 0.75
"""The model leans to yes, so a yes needs more than even odds."""

DECODING_VERSION = "1"
"""Raise it with any change to the grammars, the wording or the sampling in this package."""

IDENTITY: dict[str, str] = {
    "model": REPOSITORY,
    "decoding": DECODING_VERSION,
    "yes_threshold": str(YES_THRESHOLD),
}
