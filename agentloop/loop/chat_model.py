"""A LangChain chat model whose every call goes through a workflow's context."""

import asyncio
import json
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Self

from langchain_core.language_models import BaseChatModel, LanguageModelInput, ModelProfile
from langchain_core.messages import BaseMessage
from langchain_core.output_parsers import JsonOutputParser, PydanticOutputParser
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableMap, RunnablePassthrough
from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool
from langchain_core.utils.pydantic import is_basemodel_subclass

from agentloop.loop import user_thread
from agentloop.loop.chat_messages import from_langchain, message_for_langchain, reply_for_langchain
from agentloop.models.protocol import Message, Reply, Schema, Tool
from agentloop.models.structured import ANY_OBJECT

_FOR_ASK = ("temperature", "max_tokens", "stop", "tool_choice")
_SETTINGS = (*_FOR_ASK, "tools", "response_format", "parallel_tool_calls")
_OTHER_NAMES = {"max_completion_tokens": "max_tokens", "stop_sequences": "stop"}
_HINTS = ("strict", "ls_structured_output_format")
"""They are no settings: every schema is sent as strict, and the second is only for tracing."""


class ContextChatModel(BaseChatModel):
    context: Any = None
    """None takes that of whichever arm is calling."""
    asks: str | None = None
    """A model's name or label. None is the drawer."""
    settings: dict[str, Any] = {}
    cache: bool | None = False
    """A cache would answer without the log knowing."""
    profile: ModelProfile | None = {"structured_output": True, "tool_calling": True, "image_inputs": True}
    """So that `create_agent` asks for a schema, and forces no tool. Any model can be asked in the prompt."""

    @property
    def _llm_type(self) -> str:
        return "agentloop"

    def bind(self, **settings: Any) -> Self:  # type: ignore[override]
        """A model, because LangChain's own binding loses its settings in `bind_tools`."""
        return self.model_copy(update={"settings": self.settings | _checked(settings)})

    def bind_tools(self, tools: Sequence[Any], **settings: Any) -> Self:
        return self.bind(tools=tools, **settings)

    def with_structured_output(
        self,
        schema: dict[str, Any] | type,
        *,
        include_raw: bool = False,
        method: str = "json_schema",
        **settings: Any,
    ) -> Runnable[LanguageModelInput, Any]:
        """Only `method="function_calling"` forces a tool, which models that reason or have none refuse."""
        if method == "function_calling":
            return BaseChatModel.with_structured_output(
                self.bind(**settings), schema, include_raw=include_raw
            )
        if method not in ("json_schema", "json_mode"):
            raise ValueError(f'`method` is "json_schema", "json_mode" or "function_calling", not "{method}"')
        wanted = schema if method == "json_schema" else {"type": "json_object"}
        model = self.bind(response_format=wanted, **settings)
        parser: Runnable[Any, Any] = JsonOutputParser()
        if isinstance(schema, type) and is_basemodel_subclass(schema):
            parser = PydanticOutputParser(pydantic_object=schema)
        if not include_raw:
            return model | parser
        parsed = RunnablePassthrough.assign(parsed=itemgetter("raw") | parser, parsing_error=lambda _: None)
        unparsed = RunnablePassthrough.assign(parsed=lambda _: None)
        return RunnableMap(raw=model) | parsed.with_fallbacks([unparsed], exception_key="parsing_error")

    def _convert_input(self, model_input: LanguageModelInput) -> PromptValue:
        """Our own messages may hold tool calls, for which LangChain's (role, content) pairs have no place."""
        if isinstance(model_input, list | tuple):
            model_input = [
                message_for_langchain(each) if isinstance(each, Message) else each for each in model_input
            ]
        return super()._convert_input(model_input)

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **given: Any,
    ) -> ChatResult:
        ctx, settings = self.context or user_thread.current_context(), self.settings | _checked(given)
        if ctx is None:
            raise RuntimeError("this model can be called only from a workflow, while its arm is running")
        if stop:
            settings["stop"] = stop
        schema = _schema(settings.get("response_format"))
        reply = await ctx.ask(
            from_langchain(messages),
            model=self.asks,
            step="agent",
            schema=schema,
            tools=[_tool(each) for each in settings.get("tools") or ()],
            **{name: settings[name] for name in _FOR_ASK if name in settings},
        )
        if settings.get("parallel_tool_calls") is False:
            reply = reply.model_copy(update={"tool_calls": reply.tool_calls[:1]})
        message = reply_for_langchain(_only_its_json(reply) if schema else reply)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **given: Any,
    ) -> ChatResult:
        """LangGraph runs a node that is not async on another thread."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # it would hold up every other episode until its reply came
            raise RuntimeError("in an async function, use `await model.ainvoke(...)` instead of `invoke`")
        return asyncio.run(self._agenerate(messages, stop, **given))


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    given = {_OTHER_NAMES.get(name, name): value for name, value in settings.items() if name not in _HINTS}
    if unknown := [name for name in given if name not in _SETTINGS]:
        raise TypeError(
            f"`{unknown[0]}` cannot be set for one call; set it on a model under [[helpers]], and ask that"
        )
    return {name: value for name, value in given.items() if value is not None}


def _tool(tool: Any) -> Tool:
    if not (function := convert_to_openai_tool(tool).get("function")):
        raise ValueError(
            f"a provider's own tool cannot be used, since the trace would not hold its work: {tool}"
        )
    return Tool(**{name: function[name] for name in Tool.model_fields if name in function})


def _schema(response_format: Any) -> Schema | None:
    match response_format:
        case None | {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return ANY_OBJECT
        case {"json_schema": {"schema": schema}} | {"schema": schema} | {"parameters": schema}:
            pass
        case dict():
            schema = response_format
        case _:
            schema = convert_to_json_schema(response_format)
    return {"additionalProperties": False, **schema} if "properties" in schema else dict(schema)


def _only_its_json(reply: Reply) -> Reply:
    """A model that was asked in the prompt may add prose or fences, which LangChain would not read."""
    data = reply.data
    return reply if data is None else reply.model_copy(update={"text": json.dumps(data, ensure_ascii=False)})
