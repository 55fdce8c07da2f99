"""Local references: where they lead, keeping them true when parts of a schema move, and which of them loop."""

import re
from collections import defaultdict
from typing import Final
from urllib.parse import unquote

from ..core.paths import Json
from .keywords import ANNOTATIONS, CONSTRAINTS, DEFINITIONS, children, nodes, without_definitions

_DEFINITION: Final = re.compile(r"#/(\$defs|definitions)/([^/~%]+)")
_NAME_KEYS: Final = ("$id", "id", "$anchor")
_KEYWORDS: Final = CONSTRAINTS | ANNOTATIONS | {*DEFINITIONS}
_UNSAFE: Final = re.compile(r"[^A-Za-z0-9_.-]")


def is_definition(root: Json, reference: str, only_defs: bool) -> bool:
    """Whether a reference leads to the root or to one of its definitions, which stay where they are."""
    match = _DEFINITION.fullmatch(reference)
    if match is None:
        return reference == "#"
    return match[2] in root.get(match[1], ()) and not (only_defs and match[1] == "definitions")


def definitions_of(root: Json) -> Json:
    """The root and its definitions, by the reference to each."""
    found: Json = {}
    for key in DEFINITIONS:
        if key in root:
            found |= {f"#/{key}/{name}": schema for name, schema in root[key].items()}
    found["#"] = without_definitions(root)
    return found


def resolve(root: Json, reference: str) -> object:
    """What a JSON pointer leads to, or None: https://www.rfc-editor.org/rfc/rfc6901."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    node: object = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(node, list) and step.isdecimal() and len(step) < 9 and int(step) < len(node):
            node = node[int(step)]
        else:
            node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node


def gather_definitions(root: Json) -> bool:
    """Move whatever is referred to into the root's `$defs`, in place. False if some reference had to be removed."""
    found = nodes(root)
    known = {id(node) for node in found}
    by_name = {  # the nodes that name themselves, by the reference to each
        f"#{node[key]}" if key == "$anchor" else node[key]: node
        for node in found
        for key in _NAME_KEYS
        if isinstance(node.get(key), str) and node[key]
    }
    targets: dict[str, Json] = {}  # by their new names
    names: dict[int, str] = {}  # by the identity of the target
    all_kept = True
    for node in found:
        if "$ref" not in node:
            continue
        reference = node["$ref"] if isinstance(node["$ref"], str) else ""
        target = by_name[reference] if reference in by_name else resolve(root, reference)
        if isinstance(target, dict) and id(target) not in known and reference.split("/")[1] not in _KEYWORDS:
            found += _unknown_nodes(target, known)  # such as OpenAPI's `components`, which no walk enters
        if target is root:
            node["$ref"] = "#"
        elif isinstance(target, dict) and id(target) in known:
            if id(target) not in names:
                names[id(target)] = name = _free_name(reference, targets)
                targets[name] = target
            node["$ref"] = f"#/$defs/{names[id(target)]}"
        else:
            del node["$ref"]
            all_kept &= target is True  # a reference to `true` asks for nothing
    for node in found:
        for key in (*DEFINITIONS, *_NAME_KEYS):
            node.pop(key, None)
    definitions = {}
    for name, target in targets.items():
        definitions[name] = target.copy()
        target.clear()
        target["$ref"] = f"#/$defs/{name}"
    if definitions:
        root["$defs"] = definitions
    return all_kept


def _unknown_nodes(start: Json, known: set[int]) -> list[Json]:
    found = [start]
    for node in found:
        known.add(id(node))
        found.extend(child for child in children(node) if id(child) not in known)
    return found


def _free_name(reference: str, taken: dict[str, Json]) -> str:
    name = _UNSAFE.sub("_", reference.rpartition("/")[2].removeprefix("#"))[:64] or "part"
    while name in taken:
        name = f"{name}_{len(taken)}"
    return name


def references_in(schema: object) -> set[str]:
    return {node["$ref"] for node in nodes(schema) if "$ref" in node} if isinstance(schema, dict) else set()


def looping(definitions: Json) -> set[str]:
    """The references to definitions that lead back to themselves, or from one such loop to another."""
    if len(definitions) == 1:  # the root alone
        return references_in(definitions["#"]) & {"#"}
    leads_to = defaultdict(set, {name: references_in(schema) for name, schema in definitions.items()})
    led_from: defaultdict[str, set[str]] = defaultdict(set)
    for name, others in leads_to.items():
        for other in others:
            led_from[other].add(name)
    remaining = set(definitions)
    ends = [name for name in definitions if not (leads_to[name] and led_from[name])]
    for name in ends:  # what has no way in or no way out is on no loop, and without it the same may hold for others
        if name in remaining:
            remaining.remove(name)
            for other in leads_to[name]:
                led_from[other].discard(name)
            for other in led_from[name]:
                leads_to[other].discard(name)
            ends += [other for other in leads_to[name] | led_from[name] if not (leads_to[other] and led_from[other])]
    return remaining
