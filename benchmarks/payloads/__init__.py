"""Synthetic traffic, written in each native format without any converter.

Every format's module has the same names: `MODEL`, `request`, `first_tool`, `response`, `stream` and `append_exchange`.
"""

from types import ModuleType

from . import chat, claude, gemini, responses

FORMATS: dict[str, ModuleType] = {"openai": chat, "openai_responses": responses, "claude": claude, "gemini": gemini}
