"""A language of the user's own, which a scenario names as "mine.py:compile".

The file's constants say how prompts speak of it. They are read without running the file.
"""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from agentloop.errors import InputError
from agentloop.languages.language import Compiled, Compiler, Language
from agentloop.records import Record, spelt, validated
from agentloop.user_files import faults_of, module_of
from agentloop.workers.process import memory_limit_lifted, restart_clock

REFERENCE = re.compile(r"(.+\.py):([^\W\d]\w*)")
_ALLOWANCE = 3
"""In multiples of a worker's time for a job."""


class _Constants(Record):
    NOUN: Annotated[str, StringConstraints(pattern=spelt(r"^[\w .+-]+$", "use plain words"))] = "source code"
    FENCE: Annotated[str, StringConstraints(pattern=spelt(r"^[\w+-]+$", "give one word"))] = "text"
    SUFFIX: Annotated[str, StringConstraints(pattern=spelt(r"^\.\w+$", 'write it as ".mmd"'))] = ".txt"
    INDENTED: bool = True


@dataclass(frozen=True)
class _Code:
    file: str
    function: str
    text: str
    trusted: bool

    def compile(self, source: str, folder: Path) -> Compiled | str | bytes:
        compiler = self._load()
        restart_clock(_ALLOWANCE)
        with faults_of(self.file), memory_limit_lifted():  # it may start Node, Java or a browser
            try:
                return compiler(source, folder)
            except ValueError as error:
                fault = error
        raise fault

    def ready(self) -> str:
        self._load()
        return "own"  # the file is part of the task's fingerprint

    def _load(self) -> Compiler:
        if not self.trusted:
            raise InputError(
                f"{self.file}:{self.function} was not run, because a stored run never runs code. "
                "Name the scenario's own file, unchanged, as in `agentloop extend RUN -s FILE`"
            )
        with faults_of(self.file):
            compiler: Compiler | None = getattr(module_of(self.file, self.text), self.function, None)
        if not callable(compiler):
            raise InputError(f'{self.file} defines no function "{self.function}"')
        return compiler


@lru_cache(maxsize=16)
def own_language(reference: str, text: str, trusted: bool) -> Language:
    """`text` is the file's. It is `trusted` if the user named it, and not if it is a run's copy."""
    file, _, function = reference.rpartition(":")
    with faults_of(file):
        statements = ast.parse(text).body
    stated = {
        target.id: statement.value.value
        for statement in statements
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)
        for target in statement.targets
        if isinstance(target, ast.Name) and target.id in _Constants.model_fields
    }
    constants, code = validated(_Constants, stated, file), _Code(file, function, text, trusted)
    return Language(
        name=reference,
        noun=constants.NOUN,
        fences=(constants.FENCE.lower(),),
        suffix=constants.SUFFIX,
        compile=code.compile,
        ready=code.ready,
        indented=constants.INDENTED,
    )
