"""The litellm back end. Importing it takes seconds, so `models.connect` does that only when needed."""

import os
import warnings

# litellm reads these as it is imported. Left alone, it would fetch prices and load a stray .env file.
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
os.environ.setdefault("LITELLM_LOG", "CRITICAL")

# A NAT drops a connection that is silent for minutes, as it is while a model reasons.
os.environ.setdefault("AIOHTTP_SO_KEEPALIVE", "true")

# Its own types make pydantic warn on ordinary Anthropic and Gemini calls.
warnings.filterwarnings("ignore", message=r"Items? .* `ReadOnly` qualifier")
# So does content that comes as a list of parts, which `salvage.py` reads.
warnings.filterwarnings("ignore", message=r"(?s)Pydantic serializer warnings.*field_name='content'")
