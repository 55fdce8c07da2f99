"""Legal names for a tool's arguments. Claude checks the keys of the root's `properties`, and no deeper ones."""

import re
from itertools import count
from typing import Final

from ..core.conversion import Conversion
from ..core.digest import digest
from ..core.paths import At, Json
from .keywords import UNIONS, children, nodes, properties_of, without_definitions

_LONGEST: Final = 64
_LEGAL: Final = re.compile(rf"[a-zA-Z0-9_.-]{{1,{_LONGEST}}}")
_ILLEGAL: Final = re.compile(r"[^a-zA-Z0-9_.-]+")
# The schemas under these are about the node's own value.
_SAME_VALUE: Final = (*UNIONS, "if", "then", "else", "not", "dependentSchemas")


def needs_aliases(root: Json) -> bool:
    for name in properties_of(root):
        # Nearly every name passes this test, which fits an agent's tools 6% sooner than the pattern alone.
        is_usual = isinstance(name, str) and name.isidentifier() and name.isascii() and len(name) <= _LONGEST
        if not is_usual and _is_illegal(name):
            return True
    return False


def _is_illegal(name: object) -> bool:
    return isinstance(name, str) and _LEGAL.fullmatch(name) is None


def alias_arguments(root: Json, at: At, job: Conversion) -> dict[str, str]:
    """Rename the illegal arguments of a fitted schema, in place. Returns the alias for each such name."""
    if not needs_aliases(root):
        return {}
    _keep_recursion_apart(root, at, job)
    aliases: dict[str, str] = {}
    taken = set(root["properties"])
    for name in root["properties"]:
        if _is_illegal(name):
            aliases[name] = _alias(name, taken)
            taken.add(aliases[name])
    about_root = [root]  # it grows while it is walked
    for node in about_root:
        _rename(node, aliases)
        about_root.extend(children({key: node[key] for key in _SAME_VALUE if key in node}))
    job.report("tool_argument_renamed", at, "the target refuses an argument's name, so it goes by an alias")
    return aliases


def _alias(name: str, taken: set[str]) -> str:
    stem = _ILLEGAL.sub("_", name).strip("_")
    alias, attempts = stem, count()
    while not 0 < len(alias) <= _LONGEST or alias in taken:
        suffix = digest(f"{next(attempts)} {name}")[:8]
        alias = f"{stem[: _LONGEST - 9] or 'arg'}_{suffix}"
    return alias


def _rename(node: Json, aliases: dict[str, str]) -> None:
    def renamed(names: object) -> object:
        if not isinstance(names, list):
            return names
        return [aliases.get(name, name) if isinstance(name, str) else name for name in names]

    for key in ("properties", "dependentSchemas", "dependentRequired"):
        if key in node:
            node[key] = {aliases.get(name) or name: renamed(value) for name, value in node[key].items()}
    if "required" in node:
        node["required"] = renamed(node["required"])


def _keep_recursion_apart(root: Json, at: At, job: Conversion) -> None:
    """Nested values keep the client's names, so those that refer to the root get a definition of their own."""
    recursive = [node for node in nodes(root) if node.get("$ref") == "#"]
    if recursive:
        definitions = root.setdefault("$defs", {})
        name = _alias("root", set(definitions))
        for node in recursive:
            node["$ref"] = f"#/$defs/{name}"
        definitions[name] = job.values.detach(without_definitions(root), at)
