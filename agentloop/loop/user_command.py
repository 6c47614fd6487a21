"""Finds, fingerprints and fills in an outside agent's command. Nothing here starts it."""

import re
import shutil
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from agentloop.errors import InputError
from agentloop.loop.user_code import sources_of
from agentloop.models.secrets import HIDDEN, keys_in
from agentloop.records import fingerprint
from agentloop.textfile import read_text
from agentloop.trace.arms import Workflow

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")


def located(command: Sequence[str], folder: Path) -> tuple[str, ...]:
    """With the full path of each file that it names in `folder`, since the agent starts elsewhere."""
    return tuple(str((folder / each).absolute()) if _is_file(folder, each) else each for each in command)


def keys_of(workflow: Workflow) -> set[str]:
    return keys_in(_parts(workflow))


def as_stored(workflow: Workflow) -> dict[str, object]:
    """What a run records. Any argument could be a key, so it has none."""
    program = Path(_parts(workflow)[0]).name.partition(" ")[0]
    return {"command": (program,), "env": dict.fromkeys(workflow.env, HIDDEN)}


def command_hash(workflow: Workflow) -> str:
    """Covers the arguments and the scripts among them. Moving a file or replacing a key changes nothing."""
    keys, parts = sorted(keys_of(workflow), key=len, reverse=True), []
    for part in located(_parts(workflow), Path()):
        if (file := Path(part)).suffix in _SCRIPTS and _is_file(Path(), part):
            parts += list(sources_of(file, set())) if file.suffix == ".py" else [read_text(file)]
        for key in keys:
            part = part.replace(key, HIDDEN)
        parts.append(Path(part).name if file.is_absolute() else part)
    return fingerprint(parts)


def runnable(name: str, workflow: Workflow) -> tuple[str, ...]:
    """The command with its files found, or an error that says why it could not run."""
    program, *arguments = located(workflow.command or (), Path())
    found = shutil.which(program, path=workflow.env.get("PATH"))
    if "\0" in "".join(_parts(workflow)) or not all(each and "=" not in each for each in workflow.env):
        raise InputError(f'the workflow "{name}": its command or `env` holds a character that none may hold')
    if not found:
        word, *more = program.split() or [""]
        advice = "give each argument as a string of its own" if more else "check its spelling and your PATH"
        advice = "make it executable, or name its interpreter first" if _is_file(Path(), program) else advice
        raise InputError(f'the workflow "{name}": cannot run "{word}{" ..." if more else ""}"; {advice}')
    is_shell = any(Path(each).name in _SHELLS for each in (program, *arguments))
    if is_shell and any(re.fullmatch(r"-\w*c", a) and "{prompt}" in b for a, b in pairwise(arguments)):
        raise InputError(
            f'the workflow "{name}": a shell would run the words of {{prompt}}; '
            'pass it as an argument of its own, and write "$1" in the script'
        )
    return str(Path(found).absolute()), *arguments


def filled(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a prompt, and those that name no placeholder, stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)


def _parts(workflow: Workflow) -> list[str]:
    return [*(workflow.command or ()), *(f"{name}={value}" for name, value in sorted(workflow.env.items()))]


def _is_file(folder: Path, argument: str) -> bool:
    """A bare word such as `exec` is never taken for one."""
    try:
        return bool(set(argument) & set("./\\")) and (folder / argument).is_file()
    except OSError:  # too long for a name
        return False
