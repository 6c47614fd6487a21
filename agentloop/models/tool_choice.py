"""Reads a `tool_choice` in any of the forms that LangChain and the providers use."""


def read_tool_choice(choice: object) -> str | None:
    """`auto`, `required`, `none`, the name of a tool, or None."""
    match choice:
        case None | False:
            return None
        case True | "any" | {"type": "any"}:
            return "required"
        case str():
            return choice or None
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return name
        case {"type": "auto" | "required" | "none" as mode}:
            return str(mode)
    raise ValueError(f'`tool_choice` is "auto", "required", "none" or the name of a tool, and not {choice!r}')
