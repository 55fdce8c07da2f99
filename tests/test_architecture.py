"""Imports point down and make no circle, no protocol knows another, and only the standard library is needed."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import connect_llm

PACKAGE = Path(connect_llm.__file__).parent
# From the bottom. Model rules are plain data that `Options` holds, so they share core's layer.
LAYERS = [
    ("core", "models"),
    ("failures", "schemas"),
    ("ir",),
    ("calls",),
    ("reasoning",),
    ("request",),
    ("answer",),
    ("stream",),
    ("protocols",),
    ("profiles",),
    ("pipeline",),
    ("compat",),
    ("connect",),
    ("http", "cli"),
    ("__init__", "__main__"),
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
# Imports for the type checker alone, each explained where it stands.
TYPES_ONLY = {("core.lookup", "protocols.base"), ("core.options", "core.adaptation")}
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imports_of(module):
    """The full name of each thing that the module imports, anywhere in it."""
    package = f"{PACKAGE.name}.{module}".rpartition(".")[0]
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{home}.{alias.name}" for alias in node.names)


def module_of(name):
    name = name.removeprefix(f"{PACKAGE.name}.")
    homes = (name, name.rpartition(".")[0])
    return next(module for home in homes for module in (home, f"{home}.__init__") if module in SOURCES)


IMPORTS = {(module, name) for module in SOURCES for name in imports_of(module)}
EDGES = {(module, module_of(name)) for module, name in IMPORTS if name.startswith(f"{PACKAGE.name}.")}


def folder(module, depth=0):
    return module.split(".")[depth]


def test_every_folder_has_a_layer():
    assert {folder(module) for module in SOURCES} == LEVELS.keys()


def test_imports_point_down():
    upward = {(module, used) for module, used in EDGES if LEVELS[folder(used)] > LEVELS[folder(module)]}
    assert upward - TYPES_ONLY == set()


def test_files_make_no_circle():
    sorter = TopologicalSorter()
    for module, used in EDGES - TYPES_ONLY:
        sorter.add(module, used)
    assert len(list(sorter.static_order())) > 100  # it raises on a circle


def test_no_protocol_imports_another():
    within = {
        (folder(module, 1), folder(used, 1)) for module, used in EDGES if folder(module) == folder(used) == "protocols"
    }
    assert within
    assert {pair for pair in within if pair[1] not in (pair[0], "base") and not pair[1].endswith("common")} == set()


def test_no_reader_can_see_the_target():
    readers = [module for module in SOURCES if folder(module) == "protocols" and module.endswith("_reader")]
    assert readers
    assert {module for module, used in EDGES if module in readers and used in ("core.conversion", "ir.traits")} == set()


def test_readers_leave_it_to_the_reading_to_make_what_it_must_know_of():
    readers = [module for module in SOURCES if folder(module) == "protocols" and not module.endswith("_writer")]
    calls = [node for module in readers for node in ast.walk(SOURCES[module])]
    made = {ast.unparse(node.func) for node in calls if isinstance(node, ast.Call)}
    assert "reading.thought" in made and made.isdisjoint({"Thought", "State", "Native"})


def test_only_the_standard_library_is_imported():
    assert {name.split(".")[0] for _, name in IMPORTS} - sys.stdlib_module_names == {PACKAGE.name}
