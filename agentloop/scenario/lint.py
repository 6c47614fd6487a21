"""Everything that is wrong with a scenario's file, where loading it stops at the first thing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from agentloop.languages.own import REFERENCE
from agentloop.records import complaints
from agentloop.scenario.checks import Ask, Length, ViewBox
from agentloop.scenario.files import InputFile, Origin
from agentloop.scenario.schema import Item, Kind, Scenario, Unseen


def problems_in(data: dict[str, object], folder: Path = Path()) -> list[str]:
    """`data` is the file as TOML reads it, and `folder` is where that file is."""
    found, origin = [], Origin(folder)
    try:
        Scenario.model_validate(data, context=origin)
    except ValidationError as error:
        found += complaints(error, data)
    if draft := _draft(data, origin):
        found += [*draft.problems(), *_unstated(draft)]
    return list(dict.fromkeys(found))


def reference_of(file: Path, kind: str, suffix: str = ".svg") -> Path | None:
    """The drawing beside a scenario's file that shows that it can be passed."""
    beside = (file.with_suffix(suffix), file.with_name(f"{kind}{suffix}"))
    return next((each for each in beside if file.suffix == ".toml" and each.is_file()), None)


def _draft(data: dict[str, object], origin: Origin) -> Scenario | None:
    """As much of the scenario as is valid, so that one bad key does not hide the other problems."""
    prompt, items, parts = data.get("prompt"), data.get("items"), data.get("parts")
    if not isinstance(prompt, str) or not isinstance(items, list) or not items:
        return None
    valid_parts: dict[str, object] = {}
    for name, part in parts.items() if isinstance(parts, dict) else ():
        with suppress(ValidationError):
            valid_parts |= _as_field(Scenario, "parts", {name: part}, origin)
    fields: dict[str, Any] = {
        "kind": data.get("kind") if data.get("kind") in get_args(Kind) else "open",
        "prompt": prompt,
        "parts": valid_parts,
        "items": tuple(_item(each, number, origin) for number, each in enumerate(items, start=1)),
    }
    # Whether these can be read is reported apart. Here it matters only that they are named.
    fields["start"], unseen = data.get("start"), data.get("unseen")
    fields["unseen"] = Unseen.model_construct(**unseen) if isinstance(unseen, dict) else None
    for name in data.keys() & {"period", "language", "viewports", "files"}:
        with suppress(ValidationError):
            fields[name] = _as_field(Scenario, name, data[name], origin)
    if REFERENCE.fullmatch(fields.get("language", "")):
        fields["compiler"] = InputFile.of("", "")
    return Scenario.model_construct(**fields)


def _item(data: object, number: int, origin: Origin) -> Item:
    with suppress(ValidationError):
        return Item.model_validate(data, context=origin)
    fields: dict[str, Any] = {"id": str(number), "check": Ask(type="ask", question="?")}
    for name, value in data.items() if isinstance(data, dict) else ():
        if name in Item.model_fields:
            with suppress(ValidationError):
                fields[name] = _as_field(Item, name, value, origin)
    return Item.model_construct(**fields)


def _as_field(record: type[Scenario | Item], name: str, value: object, origin: Origin) -> Any:
    annotation: Any = record.model_fields[name].annotation
    return TypeAdapter(annotation).validate_python(value, context=origin)


def _unstated(scenario: Scenario) -> Iterator[str]:
    """Stricter than loading: "leg" is in the word "legible", but no drawer would take it for an id."""
    for name in scenario.part_names:
        stem = name.rstrip("*0123456789")
        ending = "" if stem != name else r"(?![A-Za-z0-9_]|-[A-Za-z0-9])"
        asked = re.search(rf"(?<![A-Za-z0-9_])(?<![A-Za-z0-9]-){re.escape(stem)}{ending}", scenario.prompt)
        if not asked and not scenario.part(name).colour:
            yield f'part "{name}": the prompt does not ask for this id'
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", scenario.prompt))
    for item in scenario.items:
        if isinstance(item.check, Length) and str(item.check.characters) not in numbers:
            yield f'item "{item.id}": the prompt does not state the limit of {item.check.characters:,}'
        if isinstance(item.check, ViewBox):
            box = " ".join(f"{number:g}" for number in item.check.box)
            if not re.search(rf"(?<!\d){re.escape(box)}(?!\d)", " ".join(scenario.prompt.split())):
                yield f'item "{item.id}": the prompt does not state the viewBox "{box}"'
