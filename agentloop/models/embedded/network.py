"""The weights, and the arithmetic done with them. This is the only module that imports torch."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

# OpenMP reads this when torch loads. By default its threads spin while they wait for one another,
# which slows every step many times over as soon as another process wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import numpy as np
import torch
import transformers
from llguidance import LLTokenizer
from numpy.typing import NDArray
from PIL import Image, ImageOps

from agentloop.models.protocol import CallError

Logits = NDArray[np.float32]

END_OF_UTTERANCE = 49279
CONTEXT_TOKENS = 8192
PICTURE_SIZE = 512
MOST_THREADS = 4
CACHED_OPENINGS = 16
"""About 3 MB each."""

_INSIDE_MARKUP = re.compile(r"(?<=<)(?=[\w|-]+>)")


@dataclass(frozen=True)
class Context:
    """The attention keys and values of the tokens read so far. Reading on leaves it unchanged."""

    layers: tuple[tuple[torch.Tensor, torch.Tensor], ...] = ()
    length: int = 0


class Network:
    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(min(torch.get_num_threads(), MOST_THREADS))
        self.revision = folder.name
        self.precision = "bfloat16" if _has_native_bfloat16() else "float32"
        self._dtype = getattr(torch, self.precision)
        whole = transformers.SmolVLMForConditionalGeneration.from_pretrained(
            folder, dtype=self._dtype, local_files_only=True
        )
        self._model, self._head = whole.model, whole.lm_head
        vocabulary = (folder / "tokenizer.json").read_text(encoding="utf-8")
        self.tokenizer = LLTokenizer(vocabulary, eos_token=END_OF_UTTERANCE)
        self.opening = lru_cache(CACHED_OPENINGS)(self._opening)

    def tokens(self, text: str) -> list[int]:
        # Cut inside anything like <end_of_utterance>, or the tokenizer would take it for chat markup.
        return [token for piece in _INSIDE_MARKUP.split(text) for token in self.markup(piece)]

    def markup(self, text: str) -> list[int]:
        return list(self.tokenizer.tokenize_str(text))

    def read(self, context: Context, tokens: Sequence[int]) -> tuple[Context, Logits]:
        """The context after `tokens`, and the logits of the token that follows them."""
        with torch.inference_mode():
            after, states = self._forward(context, self._embed(tokens))
            return after, self._head(states[-1]).float().numpy()

    def read_each(self, context: Context, branches: Sequence[Sequence[int]]) -> list[Logits]:
        """The logits after each branch, in one pass. A branch sees `context` and itself, and no other."""
        with torch.inference_mode():
            sees_own = torch.block_diag(*(torch.ones(len(b), len(b)).tril() for b in branches))
            sees = torch.cat([torch.ones(len(sees_own), context.length), sees_own], dim=1).bool()
            positions = torch.cat([context.length + torch.arange(len(branch)) for branch in branches])
            packed = self._embed([token for branch in branches for token in branch])
            _, states = self._forward(context, packed, sees[None, None], positions[None])
            ends = [end - 1 for end in accumulate(map(len, branches))]
            return list(self._head(states[ends]).float().numpy())

    def _opening(self, pictures: tuple[bytes, ...]) -> Context:
        """A user's message up to where its words begin."""
        with torch.inference_mode():
            parts = [self._embed(self.markup("<|im_start|>User:"))]
            for picture in pictures:
                parts += [
                    self._embed(self.markup("<fake_token_around_image><global-img>")),
                    self._model.get_image_features(_pixels(picture), return_dict=True).pooler_output[0],
                    self._embed(self.markup("<fake_token_around_image>")),
                ]
            return self._forward(Context(), torch.cat(parts))[0]

    def _embed(self, tokens: Sequence[int]) -> torch.Tensor:
        return self._model.get_input_embeddings()(torch.tensor(tokens))

    def _forward(
        self,
        context: Context,
        embeddings: torch.Tensor,
        mask: torch.Tensor | None = None,
        positions: torch.Tensor | None = None,
    ) -> tuple[Context, torch.Tensor]:
        cache = transformers.DynamicCache()
        for index, (keys, values) in enumerate(context.layers):
            cache.update(keys, values, index)
        output = self._model.text_model(
            inputs_embeds=embeddings[None],
            attention_mask=mask,
            position_ids=positions,
            cache=cache,
            use_cache=True,
        )
        layers = tuple((layer.keys, layer.values) for layer in cache.layers)
        return Context(layers, context.length + len(embeddings)), output.last_hidden_state[0]


def _pixels(png: bytes) -> torch.Tensor:
    try:
        picture = Image.open(io.BytesIO(png)).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise CallError("bad-request", "the embedded model was sent a picture it cannot read") from error
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    # The model's own processor stretches a picture to a square, which makes ellipses of circles.
    square = ImageOps.pad(flat, (PICTURE_SIZE, PICTURE_SIZE), Image.Resampling.LANCZOS, color="white")
    channels = torch.from_numpy(np.array(square)).permute(2, 0, 1)
    return (channels / 127.5 - 1)[None, None].contiguous()


def _has_native_bfloat16() -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
