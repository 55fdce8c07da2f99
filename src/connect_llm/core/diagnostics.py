"""Reports of what a conversion dropped or changed, and the closed set of their codes."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from .format import Format


class Severity(StrEnum):
    """ERROR: the model or the client would see or do something else. WARNING: approximated, or a hint dropped."""

    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One loss or repair. `path` is its first place in the source payload; `message` never quotes a prompt."""

    code: str
    path: str
    message: str
    severity: Severity
    source: Format
    target: Format

    def __str__(self) -> str:
        return f"{self.severity} {self.code} at {self.path}: {self.message}"


# Each code with its meaning. The tables in docs/diagnostics.md are generated from these two.
ERRORS: Final = {
    "responses_state_omitted": "Responses history, a stored prompt or background mode lives at the provider",
    "interactions_state_omitted": "Interactions history, an agent or background mode lives at the provider",
    "cached_content_omitted": "Gemini's cached content lives at the provider",
    "claude_thread_omitted": "Claude's thread lives at the provider",
    "stored_prompt_omitted": "Bedrock's stored prompt lives at the provider",
    "guardrail_omitted": "A Bedrock guardrail does not run on another provider",
    "media_processing_omitted": "Gemini's media processing mode has no equivalent",
    "continuation_token_omitted": "Gemini's continuation token works only in Gemini's own format",
    "stop_sequences_omitted": "A stop sequence is past the target's limits and our own",
    "response_format_omitted": "The target has no such output format, or a profile made it an instruction",
    "multiple_choices_omitted": "The target has one answer per request",
    "unsupported_content_block": "The target cannot hold this part of a message",
    "responses_input_item_omitted": "The target cannot hold this Responses input item",
    "reasoning_content_omitted": "A reasoning item holds an unknown part",
    "response_content_omitted": "The target cannot hold this part of an answer",
    "unsupported_media_type": "The target does not take this media, or not in this place",
    "file_id_unsupported": "A file id means nothing to another vendor",
    "tool_call_id_missing": "A tool result names no call, so it became user text",
    "tools_omitted": "The model takes fewer tools than the request has",
    "tools_with_reasoning_unsupported": "This model always reasons, so Chat refuses its tools; use Responses",
    "hosted_tool_omitted": "The target lacks a tool that the provider defines or runs, or cannot keep its limits",
    "hosted_tool_limit_omitted": "A hosted tool is sent, but the target does not enforce one of its restrictions",
    "tool_choice_omitted": "The tool choice names no tool that crosses, or the model refuses it",
    "hosted_tool_artifact_omitted": "A call or result of a tool that the provider defines or runs",
    "gemini_schema_reference_unsupported": "Gemini cannot follow this schema reference",
    "tool_arguments_invalid": "Tool arguments are cut off or are not a JSON object",
    "deepseek_reasoning_history_missing": "While thinking with tools, DeepSeek needs every assistant turn's reasoning",
    "deepseek_thinking_tool_choice_unsupported": "DeepSeek cannot force a call while thinking",
    "deepseek_response_format_unsupported": "DeepSeek has JSON mode, but no schemas",
    "deepseek_legacy_tools_unsupported": "DeepSeek takes no `functions` or `function_call`",
    "deepseek_assistant_content_unsupported": "DeepSeek takes only text from the assistant",
    "upstream_response_failed": "The response is an error or a failed turn",
    "stream_media_omitted": "The target cannot stream this media",
    "unsupported_stream_delta": "A stream delta of an unknown kind",
    "upstream_stream_failed": "The stream ended in an error",
    "upstream_stream_truncated": "The stream stopped with no sign of its end",
}
WARNINGS: Final = {
    "unsupported_request_field": "The target has no such request field",
    "unsupported_response_field": "The target has no such answer field",
    "prompt_cache_control_omitted": "The target has no such prompt cache setting",
    "parallel_tool_limit_approximated": "The target has no setting that forbids parallel calls, so the prompt does",
    "parameter_adjusted": "A setting was moved into the range that the target takes",
    "safety_settings_omitted": "Gemini's safety settings have no equivalent",
    "cache_control_omitted": "A cache mark has no place in the target",
    "invalid_stop_sequence_omitted": "A stop sequence is empty, or is not a string",
    "stop_sequences_emulated": "The target does not get a stop sequence, so the answer is cut at it here",
    "response_format_approximated": "The output schema is sent in another shape, which the answer loses again",
    "text_beside_json_omitted": "The model wrote words beside the JSON that was asked for",
    "tool_result_error_flag_omitted": "The target has no error flag, so the result starts with the word Error",
    "tool_result_missing": "A call had no result, so it got an error result",
    "tool_result_orphaned": "A tool result answers no call, so it became user text",
    "tool_result_media_moved": "Media moved from a tool result to a user message after the results",
    "tool_redefined": "A tool is declared twice in different ways; the later declaration counts",
    "built_in_tool_as_function": "A tool that the provider defines and the client runs is described as a function",
    "tool_withdrawn": "The conversation removes a tool, so it is left out of the list that earlier turns had too",
    "tool_search_approximated": "The target does not search for tools, so it is shown the deferred ones at once",
    "user_turn_added": "The target needs the conversation to start or end with the user",
    "text_added": "Bedrock needs text beside a document, so the message got a sentence",
    "placeholder_tool_added": "Bedrock refuses a history with calls and no tools, so one that does nothing stands in",
    "prefill_trimmed": "Claude refuses white space at the end of a last assistant turn",
    "system_message_as_user": "The target takes no system message in this place, so it became user text",
    "json_instruction_added": "The prompt asks for JSON, as JSON mode needs the word or the target lacks the format",
    "media_type_changed": "A file got the type that its bytes show, or is sent as plain text",
    "content_as_text": "A name, a search result, a document, a summary or a hosted tool's work became plain text",
    "text_file_inlined": "The target takes no text files, so the file became text",
    "reasoning_signature_omitted": "A signature on reasoning goes back only to its issuer",
    "thought_signature_omitted": "A signature on a call or on text goes back only to its issuer",
    "redacted_thinking_omitted": "Redacted thinking goes back only to its issuer",
    "encrypted_reasoning_omitted": "Encrypted reasoning goes back only to its issuer, with the item that follows it",
    "reasoning_history_not_replayable": "The target takes no reasoning that it did not sign",
    "reasoning_summary_not_replayable": "A summary of reasoning is shown, but is not history",
    "reasoning_not_requested": "A Claude client with no tools asked for no reasoning, so it gets the answer alone",
    "compaction_in_envelope": "The client cannot show Claude's compaction summary, and keeps it in an envelope",
    "reasoning_envelope_foreign": "An envelope holds the state of another upstream",
    "reasoning_envelope_invalid": "An envelope is damaged, or of an unknown version",
    "reasoning_state_missing": "Reasoning state is missing from the store, or a placeholder stands in for it",
    "strict_schema_approximated": "The target cannot enforce this schema as it is",
    "schema_keyword_approximated": "The target refuses part of a schema, so it was described in words or removed",
    "tool_argument_renamed": "The target refuses an argument's name, so it has an alias, which answers lose again",
    "schema_root_merged": "The target needs one object at a schema's root, so its branches were merged",
    "allowed_tool_names_approximated": "The target cannot limit the choice, so the other tools were removed",
    "custom_tool_format_approximated": "A custom tool's grammar became part of its description",
    "web_search_options_approximated": "The target's hosted tool has no such option",
    "web_fetch_as_search": "The target has no web fetch, so its web search opens the pages",
    "gemini_schema_keyword_omitted": "Gemini refuses this schema keyword",
    "reasoning_overridden": "The context's reasoning intent replaced the request's",
    "reasoning_effort_mapped": "The model does not take this effort",
    "reasoning_budget_approximated": "An exact budget became an effort",
    "reasoning_visibility_unsupported": "The target cannot be told whether to show its thoughts",
    "claude_thinking_disable_unsupported": "This Claude model always thinks",
    "claude_budget_adjusted": "The thinking budget was changed to fit the model or the token limit",
    "claude_max_tokens_raised": "The default token limit grew to hold the thinking budget",
    "claude_sampling_removed": "Claude refuses this sampling setting here",
    "claude_thinking_removed": "Claude refuses manual thinking in this request",
    "gemini_effort_mapped": "The Gemini model has no such thinking level",
    "gemini_budget_to_level": "An exact budget became a thinking level",
    "gemini_budget_adjusted": "The thinking budget was moved into the model's range",
    "deepseek_effort_mapped": "DeepSeek does not take this effort",
    "deepseek_top_p_adjusted": "While thinking, DeepSeek takes a `top_p` of at least 0.95",
    "provider_parameter_ignored": "The provider takes this setting but ignores it",
    "provider_token_limit_overridden": "The request had two different token limits, and the provider takes one",
    "provider_reasoning_dialect_removed": "Another dialect's reasoning controls were removed",
    "provider_thinking_removed": "The provider cannot think in this request",
    "provider_reasoning_history_missing": "The provider wants reasoning back that the history does not have",
    "tool_call_id_rewritten": "The provider takes only call ids of its own form",
    "tool_call_id_omitted": "The provider takes no call ids",
    "empty_message_replaced": "The provider takes no empty message, so it was removed or got a word",
    "assistant_turn_added": "The provider needs the assistant to speak between a result and the user, or between files",
    "finish_reason_approximated": "The target has no such finish reason",
    "prompt_blocked": "Gemini blocked the prompt",
    "refusal_as_text": "The target has no refusal part, so the refusal became text",
    "annotations_omitted": "OpenAI annotations have no equivalent here",
    "search_as_citations": "The client gets the pages of a search or a fetch as citations, but not what was asked",
    "hosted_result_shortened": "The client is not given a fetched page's text, or why a search or a fetch failed",
    "citation_approximated": "A citation's place in the answer or in its document is not exact",
    "citations_as_search": "Pages that were only cited are also shown as the results of a search",
    "citations_omitted": "Citations have no equivalent here",
    "grounding_metadata_omitted": "Google's search suggestions, or other grounding metadata, have no equivalent",
    "late_stream_content_ignored": "Content arrived after the finish",
    "unsupported_stream_event": "A stream event of an unknown type",
}
SEVERITY: Final = dict.fromkeys(ERRORS, Severity.ERROR) | dict.fromkeys(WARNINGS, Severity.WARNING)
