"""With CONNECT_LLM_COMPILE=1, the wheel also holds the source compiled by mypyc. Without it, this does nothing."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMPILER = ["mypy==2.5.0", "setuptools>=80"]
# Left to the interpreter. Hosts subclass, pickle, inspect or mistype these classes as they would any Python class, and
# a compiled class allows less of that.
INTERPRETED = (
    "__init__.py",
    "__main__.py",
    "cli/*",
    "compat.py",
    "connect.py",
    "core/adaptation.py",
    "core/context.py",
    "core/diagnostics.py",
    "core/errors.py",
    "core/exact.py",
    "core/format.py",
    "core/media.py",
    "core/options.py",
    "core/reasoning.py",
    "http/*",
    "models/rules.py",
    "profiles/dialect.py",
    "profiles/profile.py",
)
STILL_COMPILED = "http/recorder.py"  # it subclasses a compiled class, which interpreted code may not
SETUP = """
import os, sys
from mypyc.build import mypycify
from setuptools import setup

level = os.environ.get("MYPYC_OPT_LEVEL", "2")
modules = mypycify(sys.argv[1:], group_name="connect_llm.compiled", opt_level=level, debug_level="0")
# Warnings about generated code must not stop an install, and looking for them slows it.
flags = ["-w"] if os.name == "posix" else []
if sys.platform == "linux":  # most of the time goes to calls into libpython, and this saves each a jump
    flags.append("-fno-plt")
for module in modules:
    module.extra_compile_args = [*module.extra_compile_args, *flags]
setup(ext_modules=modules, packages=[], script_args=["--quiet", "build_ext", "--parallel=2", "--build-lib=built"])
"""


def compile_package(folder):
    """Compile the copy of the package that is in `folder`, and return the folder of the extension modules."""
    sources = [path.relative_to(folder) for path in sorted(folder.glob("connect_llm/**/*.py"))]
    compiled = [path for path in sources if path.match(STILL_COMPILED) or not any(map(path.match, INTERPRETED))]
    if subprocess.call([sys.executable, "-c", SETUP, *compiled], cwd=folder):
        raise RuntimeError("The compiled build failed. Without CONNECT_LLM_COMPILE, no compiler is needed.")
    return folder / "built"


class CompileHook(BuildHookInterface):
    wanted = os.environ.get("CONNECT_LLM_COMPILE") == "1"
    scratch = None

    def dependencies(self):
        return COMPILER if self.wanted else []

    def initialize(self, version, build_data):
        if not self.wanted or version == "editable":
            return
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        shutil.copytree(Path(self.root, "src/connect_llm"), folder / "connect_llm")
        built = compile_package(folder)
        files = [path for path in built.rglob("*") if path.is_file()]
        build_data["force_include"] |= {str(path): path.relative_to(built).as_posix() for path in files}
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version, build_data, artifact_path):
        if self.scratch is not None:
            self.scratch.cleanup()
