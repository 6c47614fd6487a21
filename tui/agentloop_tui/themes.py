"""The two themes. Widgets name these colours by role, never by value."""

from textual.theme import Theme


def _theme(name: str, *, dark: bool, muted: str, line: str, cursor: str, **colours: str) -> Theme:
    variables = {
        "muted": muted,
        "line": line,
        "cursor": cursor,
        "footer-background": colours["surface"],
        "footer-key-foreground": colours["primary"],
        "footer-description-foreground": muted,
        "scrollbar": line,
        "scrollbar-hover": muted,
        "scrollbar-active": colours["primary"],
        **{f"scrollbar-background{state}": colours["background"] for state in ("", "-hover", "-active")},
        "block-cursor-background": cursor,
        "block-cursor-foreground": colours["foreground"],
    }
    return Theme(name=name, dark=dark, variables=variables, **colours)  # type: ignore[arg-type]


DARK = _theme(
    "dark",
    dark=True,
    background="#11141b",
    surface="#1a1f2a",
    panel="#232a38",
    foreground="#dde2ec",
    muted="#8b95a9",
    line="#343d50",
    cursor="#27344d",
    primary="#6cb6ff",
    secondary="#c3a6ff",
    accent="#ffb454",
    success="#5fd7a0",
    warning="#f0c862",
    error="#ff7b86",
)
LIGHT = _theme(
    "light",
    dark=False,
    background="#fafaf7",
    surface="#eceef0",
    panel="#dfe3e8",
    foreground="#1f2633",
    muted="#5d6779",
    line="#c5cbd6",
    cursor="#d6e5fa",
    primary="#0b5cc4",
    secondary="#7141c9",
    accent="#a85400",
    success="#0a7446",
    warning="#856000",
    error="#c2202f",
)
