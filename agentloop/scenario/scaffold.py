"""`agentloop scenarios new` and `schema`: a scenario to start from, and what an editor needs to check it."""

import json
from pathlib import Path
from string import Template

import tomli_w

from agentloop.errors import InputError
from agentloop.records import validated
from agentloop.scenario.files import BY_NAME, files_in
from agentloop.scenario.library import select_one, solution_of, to_toml
from agentloop.scenario.lint import reference_of
from agentloop.scenario.schema import OwnReplica, Scenario
from agentloop.textfile import parse_toml, read_text

SCHEMA_NAME = "scenario.schema.json"
_STARTERS = Path(__file__).parent / "starters"
_ROWS = "A table or a glob. The file is then a template, which makes a scenario for each row or file."


def scenario_schema() -> str:
    """The JSON schema of a scenario's file."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    whole, short = Scenario.model_json_schema(), OwnReplica.model_json_schema()
    whole["properties"]["characters"] = short["properties"]["characters"]
    whole["properties"]["rows"] = {"type": "string", "description": _ROWS}
    as_short = {"required": short["required"], "properties": {"kind": short["properties"]["kind"]}}
    whole["anyOf"] = [{"required": whole.pop("required")}, as_short, {"required": ["rows", "kind"]}]
    return json.dumps(dialect | whole, indent=1) + "\n"


def new_scenario(
    name: str, *, out: str | Path = "scenarios", prompt: str | None = None, like: str | Path | None = None
) -> list[Path]:
    """Write `out/<family>/<kind>.toml` and what goes with it, and return the files, that one first.

    `name` is a family or an id. `prompt` starts an open task, and `like` names a scenario to copy.
    """
    family, _, kind = name.partition("/")
    if prompt is not None and (like or kind not in ("", "open")):
        raise InputError("--prompt starts an open task; for any other, edit the prompt in the new file")
    if like:
        scenario, text, reference = _copy(like, family, name)
    else:
        text, reference = _starter(family, kind or "open", prompt)
        scenario = validated(Scenario, parse_toml(text, name), name)
    if kind and kind != scenario.kind:
        raise InputError(f"{like} is {scenario.kind}, so its copy is called {scenario.id}")
    file, schema = Path(out, family, f"{scenario.kind}.toml"), Path(out, SCHEMA_NAME)
    files = {file: text.encode()}
    if reference:
        files[file.with_suffix(scenario.written_in.suffix)] = reference.encode()
    for each in files_in(scenario):
        if files.setdefault(file.with_name(Path(each.name).name), each.data) != each.data:
            raise InputError(f"{like} has two files called {each.name}; rename one to copy it")
    if taken := [path for path in files if path.exists() or path.is_symlink()]:
        raise InputError(f"{taken[0]} already exists; choose another name")
    if not schema.exists():
        files[schema] = scenario_schema().encode()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            with path.open("xb") as opened:
                opened.write(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return list(files)


def _starter(family: str, kind: str, prompt: str | None) -> tuple[str, str | None]:
    if kind == "animated":
        raise InputError("start an animated task from another: add --like pelican-bicycle/animated")
    if kind not in ("open", "constrained"):
        raise InputError(f'"{family}/{kind}" is not FAMILY or FAMILY/KIND; give the folder with --out')
    subject = family.replace("-", " ") if prompt is None else prompt
    values = {
        "family": family,
        "prompt": f"Generate an SVG of this: {subject}" if prompt is None else prompt,
        "subject": subject,
        "question": f"Does the picture show what this asks for? {subject}",
    }
    quoted = {key: tomli_w.dumps({"v": value}).removeprefix("v = ").strip() for key, value in values.items()}
    starter = _STARTERS / f"{kind}.toml"
    reference = reference_of(starter, kind)
    return Template(read_text(starter)).substitute(quoted), read_text(reference) if reference else None


def _copy(like: str | Path, family: str, name: str) -> tuple[Scenario, str, str | None]:
    renamed = {"family": family, "suites": (), "level": None, "seed": None}
    copy = validated(Scenario, dict(select_one(like)) | renamed, name)
    return copy, f"#:schema ../{SCHEMA_NAME}\n{to_toml(copy, BY_NAME)}", solution_of(like)
