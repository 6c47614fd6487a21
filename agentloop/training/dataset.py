"""An export's folder, in the form that Hugging Face `datasets` loads and that TRL trains on."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from agentloop.errors import InputError
from agentloop.models.protocol import Message
from agentloop.models.wire import arranged, wire_message, wire_tool
from agentloop.records import sha256
from agentloop.trace.files import write_file
from agentloop.trace.manifest import EpisodeKey
from agentloop.training.rows import Example, Pair

Form = Literal["chat", "pairs"]
Json = dict[str, Any]
_CARD, _PICTURES = "README.md", "pictures"
_MARK = "Written by `agentloop export`."
_LIST = {"list": "json"}
_TEXT, _NUMBER = {"dtype": "string"}, {"dtype": "float64"}
_SHARED = {
    "images": {"list": "image"},
    "tools": _LIST,
    "schema": {"dtype": "json"},
    "score": _NUMBER,
    "arm": _TEXT,
    "model": _TEXT,
    "scenario": _TEXT,
    "repeat": {"dtype": "int64"},
    "split": _TEXT,
}
_OF_A_PAIR = {"rejected_score": _NUMBER, "rejected_arm": _TEXT, "same_prompt": {"dtype": "bool"}}
_COLUMNS: dict[Form, dict[str, dict[str, str]]] = {
    "chat": {"messages": _LIST, **_SHARED},
    "pairs": {"prompt": _LIST, "chosen": _LIST, "rejected": _LIST, **_SHARED, **_OF_A_PAIR},
}


class Dataset:
    """It is written in `draft`, so that an export that fails leaves an earlier one as it was."""

    def __init__(self, folder: Path, draft: Path, form: Form) -> None:
        self._folder, self._draft, self._form = folder, draft, form
        self.rows: Counter[str] = Counter()
        """By the name of their file, without its suffix."""
        self.pictures: set[str] = set()

    def add(self, file: str, row: Example | Pair, key: EpisodeKey, split: str) -> None:
        example = row.chosen if isinstance(row, Pair) else row
        exchange, request = example.exchange, example.exchange.request
        sent = arranged(exchange.prompt, alternating=False)
        prompt, answer = list(map(_message, sent)), [_message(exchange.answer)]
        columns: Json = {"messages": prompt + answer}
        if isinstance(row, Pair):
            columns = {
                "prompt": prompt,
                "chosen": answer,
                "rejected": [_message(row.rejected.exchange.answer)],
            }
        shown = (part for each in sent if each.role != "tool" for part in each.parts)
        columns |= {
            "images": [self._picture(part) for part in shown if isinstance(part, bytes)],
            "tools": list(map(wire_tool, request.tools)),
            "schema": request.reply_schema,
            "score": example.score,
            "arm": example.arm,
            **dict(key),
            "split": split,
        }
        if isinstance(row, Pair):
            same = row.rejected.exchange.prompt == exchange.prompt
            columns |= dict(zip(_OF_A_PAIR, (row.rejected.score, row.rejected.arm, same), strict=True))
        with (self._draft / f"{file}.jsonl").open("ab") as lines:
            lines.write(json.dumps(columns).encode() + b"\n")
        self.rows[file] += 1

    def _picture(self, png: bytes) -> str:
        """`datasets` opens a path from the working folder, so it starts as the export's own was given."""
        if (name := f"{_PICTURES}/{sha256(png)[:16]}.png") not in self.pictures:
            write_file(self._draft / name, png)
            self.pictures.add(name)
        return (self._folder / name).as_posix()

    def publish(self) -> None:
        files = [{"split": name, "path": f"{name}.jsonl"} for name in self.rows]
        features = [{"name": name, **kind} for name, kind in _COLUMNS[self._form].items()]
        header = {
            "configs": [{"config_name": "default", "data_files": files}],
            "dataset_info": {"features": features},
        }
        write_file(self._draft / _CARD, f"---\n{json.dumps(header, indent=1)}\n---\n\n{_MARK}\n".encode())
        for old in earlier_export(self._folder):
            shutil.rmtree(old) if old.is_dir() else old.unlink(missing_ok=True)
        for new in sorted(self._draft.iterdir()):  # the card first, since it says what is ours
            new.replace(self._folder / new.name)


def earlier_export(folder: Path) -> Sequence[Path]:
    """Its files. Raises `InputError` if the folder is in use for anything else."""
    if (folder / _CARD).is_file() and _MARK in (card := (folder / _CARD).read_text(errors="replace")):
        return [folder / _PICTURES, *(each for each in folder.glob("*.jsonl") if f'"{each.name}"' in card)]
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is neither an empty folder nor an earlier export; choose another --out")
    return []


def _message(message: Message) -> Json:
    """As it went to the provider, with a placeholder for each picture and a call's arguments as an object."""
    sent = wire_message(message)
    parts = sent["content"] or []
    parts = [{"type": "text", "text": parts}] if isinstance(parts, str) else parts
    sent["content"] = [part if part["type"] == "text" else {"type": "image"} for part in parts]
    for wired, call in zip(sent.get("tool_calls", ()), message.tool_calls, strict=True):
        wired["function"]["arguments"] = call.arguments
    return sent
