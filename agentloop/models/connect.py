"""From a spec to a model that can be called."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from agentloop.errors import InputError
from agentloop.models.custom import CustomModel
from agentloop.models.protocol import Model
from agentloop.models.retry import CallPolicy, Retrying, WithDeadline
from agentloop.models.spec import ModelSpec, Price
from agentloop.models.throttle import Throttle

FREE = Price(input=0, output=0)


@dataclass(frozen=True)
class Tariff:
    price: Price | None
    max_tokens: int | None
    """The longest reply that can be billed."""
    retires: str | None = None
    ceilings: tuple[tuple[int, Price], ...] = ()
    """Prices above the usual one, each with the number of input tokens past which it can apply."""

    def most(self, input_tokens: int, output_tokens: int) -> float:
        prices = [self.price or FREE, *(price for past, price in self.ceilings if input_tokens > past)]
        return max(price.of(input_tokens, output_tokens) for price in prices)


def tariff_of(spec: ModelSpec) -> Tariff:
    if spec.origin != "hosted":
        return Tariff(spec.price or FREE, spec.max_tokens or (None if spec.price else 0))
    from agentloop.models.hosted.catalogue import look_up

    try:
        listing = look_up(spec)
    except InputError:
        if spec.price is None:
            raise
        return Tariff(spec.price, spec.max_tokens)  # a custom back end may have any name
    return Tariff(listing.price, listing.max_tokens, listing.retires, listing.ceilings)


@dataclass
class ModelFactory:
    """Connects models under one policy. Rows and judges that are the same endpoint share its throttle."""

    policy: CallPolicy = field(default_factory=CallPolicy)
    backends: Mapping[str, Model] = field(default_factory=dict)
    """Ready-made models by spec name, used in place of the built-in back ends."""
    _throttles: dict[tuple[str, str | None], Throttle] = field(default_factory=dict, init=False)

    def concurrency(self, spec: ModelSpec) -> int:
        return 1 if spec.origin == "embedded" else spec.concurrency or self.policy.concurrency

    def connect(
        self,
        spec: ModelSpec,
        around_attempt: Callable[[Model], Model] | None = None,
        *,
        needs_limit: bool = False,
    ) -> Model:
        model = (
            CustomModel(self.backends[spec.name], spec)
            if spec.name in self.backends
            else _backend(spec, needs_limit)
        )
        if spec.origin != "embedded":  # its first call may include a long download
            model = WithDeadline(model, self.policy.timeout)
        throttle = self._throttles.setdefault((spec.name, spec.base_url), Throttle(self.concurrency(spec)))
        return Retrying(around_attempt(model) if around_attempt else model, throttle, self.policy.retries)


def _backend(spec: ModelSpec, needs_limit: bool) -> Model:
    if spec.origin == "embedded":
        from agentloop.models.embedded.model import EmbeddedModel
        from agentloop.models.embedded.weights import require_local_extra

        require_local_extra()
        return EmbeddedModel(spec.temperature, spec.max_tokens)
    if spec.origin == "hosted":
        from agentloop.models.hosted.model import HostedModel

        return HostedModel(spec, needs_limit=needs_limit)
    raise InputError(f"{spec.title} is {spec.origin}, so there is no model to call")
