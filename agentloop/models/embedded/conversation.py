"""One call's exchange with the network: the chat format, constrained decoding and token counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

from agentloop.models.embedded.network import CONTEXT_TOKENS, Context, Logits, Network
from agentloop.models.embedded.stopping import Stop

TOKENS_PER_PASS = 256
"""A pass cannot be interrupted, so this bounds the wait after Ctrl-C."""
FEWEST_TOKENS_SAVED = 32


class TooLongError(Exception):
    """The message does not fit the model's context."""


@dataclass(frozen=True)
class Written:
    text: str
    finished: bool
    """False when the token limit ended it."""


class Conversation:
    """Every message stands alone, after the same pictures."""

    def __init__(self, network: Network, pictures: tuple[bytes, ...], seed: int, stop: Stop) -> None:
        self._network = network
        self._stop = stop
        self._random = np.random.default_rng(seed % 2**64)
        self._opening = network.opening(pictures)
        self._lead = "" if pictures else " "
        self.input_tokens = self._opening.length
        self.output_tokens = 0

    def write(self, message: str, grammar: str, limit: int, temperature: float = 0.0) -> Written:
        """The model's reply to `message`, held to `grammar`."""
        matcher = LLMatcher(self._network.tokenizer, grammar, log_level=0)
        context, unread = self._opening, self._turn(message)
        written: list[int] = []
        while not matcher.is_stopped() and len(written) < limit:
            # Tokens that the grammar leaves no choice about are read along with the next, in one pass.
            tokens = matcher.compute_ff_tokens()[: limit - len(written)]
            if not tokens:
                context, logits = self._read(context, unread)
                allowed = np.frombuffer(matcher.compute_logit_bias(), dtype=np.uint8)[: len(logits)] > 0
                tokens, unread = [self._sample(np.where(allowed, logits, -np.inf), temperature)], []
            matcher.consume_tokens(tokens)
            written += tokens
            unread += tokens
        if matcher.is_error():
            raise RuntimeError(matcher.get_error())
        self.output_tokens += len(written)
        words = [token for token in written if token != self._network.tokenizer.eos_token]
        return Written(self._network.tokenizer.decode_str(words).strip(), matcher.is_stopped())

    def weigh(self, asks: Sequence[tuple[str, Sequence[str]]]) -> list[NDArray[np.float64]]:
        """For each message and its options, the probability of each as the start of the reply.

        The options of one message must differ in their last token only.
        """
        branches, last_tokens = [], []
        for message, options in asks:
            spelled = [self._network.tokens(f" {option}") for option in options]
            branches.append(self._turn(message) + spelled[0][:-1])
            last_tokens.append([tokens[-1] for tokens in spelled])
        # Five ratings all start with the brief, which may be most of their length.
        shared = _shared_start(branches)
        context = self._read(self._opening, branches[0][:shared])[0] if shared else self._opening
        logits = []
        for batch in _batches([branch[shared:] for branch in branches]):
            self._stop.check()
            logits += self._network.read_each(context, batch)
        self.output_tokens += len(asks)
        return [_softmax(row[tokens]) for row, tokens in zip(logits, last_tokens, strict=True)]

    def _turn(self, message: str) -> list[int]:
        tokens = self._network.tokens(self._lead + message)
        tokens += self._network.markup("<end_of_utterance>\nAssistant:")
        if self._opening.length + len(tokens) >= CONTEXT_TOKENS:
            raise TooLongError
        self.input_tokens += len(tokens)
        return tokens

    def _read(self, context: Context, tokens: list[int]) -> tuple[Context, Logits]:
        for start in range(0, len(tokens), TOKENS_PER_PASS):
            self._stop.check()
            context, logits = self._network.read(context, tokens[start : start + TOKENS_PER_PASS])
        return context, logits

    def _sample(self, logits: Logits, temperature: float) -> int:
        if temperature <= 0:
            return int(logits.argmax())
        return int(self._random.choice(len(logits), p=_softmax(logits, temperature)))


def _softmax(logits: Logits, temperature: float = 1.0) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp((logits.astype(np.float64) - logits.max()) / temperature)
    return weights / float(weights.sum())


def _shared_start(branches: list[list[int]]) -> int:
    """How many tokens the branches all begin with, if they are worth a pass of their own."""
    columns = zip(*(branch[:-1] for branch in branches), strict=False)
    shared = sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, columns))
    return shared if shared * (len(branches) - 1) >= FEWEST_TOKENS_SAVED else 0


def _batches(branches: list[list[int]]) -> list[list[list[int]]]:
    batches: list[list[list[int]]] = []
    for branch in branches:
        if not batches or sum(map(len, batches[-1])) + len(branch) > TOKENS_PER_PASS:
            batches.append([])
        batches[-1].append(branch)
    return batches
