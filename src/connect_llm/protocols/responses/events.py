"""The names of the events in which text and arguments are streamed."""

from typing import Final

from ...stream.choice import TextKind

ITEM_ADDED: Final = "response.output_item.added"
ITEM_DONE: Final = "response.output_item.done"
ANNOTATION_ADDED: Final = "response.output_text.annotation.added"


class Channel:
    """How one kind of text is streamed: its part is added, deltas follow, and then the text and the part are done."""

    def __init__(self, kind: TextKind, item_type: str, part_type: str) -> None:
        is_summary = kind is TextKind.SUMMARY
        part_name = "reasoning_summary_part" if is_summary else "content_part"
        text_name = "reasoning_summary_text" if is_summary else part_type
        self.kind = kind
        self.item_type = item_type
        self.part_type = part_type
        self.index_key = "summary_index" if is_summary else "content_index"
        self.text_key = "refusal" if kind is TextKind.REFUSAL else "text"
        self.part_added, self.part_done = f"response.{part_name}.added", f"response.{part_name}.done"
        self.delta, self.done = f"response.{text_name}.delta", f"response.{text_name}.done"


OUTPUT_TEXT: Final = Channel(TextKind.TEXT, "message", "output_text")
REFUSAL_TEXT: Final = Channel(TextKind.REFUSAL, "message", "refusal")
REASONING_TEXT: Final = Channel(TextKind.THOUGHT, "reasoning", "reasoning_text")
SUMMARY_TEXT: Final = Channel(TextKind.SUMMARY, "reasoning", "summary_text")
CHANNELS: Final = (OUTPUT_TEXT, REFUSAL_TEXT, REASONING_TEXT, SUMMARY_TEXT)


def arguments_event(item_type: str, key: str, step: str) -> str:
    """Such as `response.function_call_arguments.delta`."""
    return f"response.{item_type}_{key}.{step}"
