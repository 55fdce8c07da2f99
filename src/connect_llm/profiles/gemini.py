"""For endpoints in Gemini's own format that refuse an `id` on calls and results."""

from ..core.adaptation import Adaptation
from ..core.fields import mapping, mappings, string
from ..core.paths import ROOT, At, Json, path_of


def remove_call_ids(request: Json, adaptation: Adaptation) -> None:
    """Without ids, results pair with calls by order, so they are first put in the order of their calls."""
    call_order: dict[str, int] = {}
    first_id: At | None = None
    for content, at in mappings(request, "contents", ROOT):
        results: list[tuple[int, int, Json]] = []
        for index, (part, place) in enumerate(mappings(content, "parts", at)):
            for key in ("functionCall", "function_call", "functionResponse", "function_response"):
                holder = mapping(part, key, place)
                call_id = string(holder, "id", (place, key))
                holder.pop("id", None)
                if not call_id:
                    continue
                first_id = first_id or (place, key, "id")
                if key.lower().endswith("call"):
                    call_order[call_id] = index
                elif call_id in call_order:
                    results.append((call_order[call_id], index, part))
        for (_, slot, _), (_, _, part) in zip(results, sorted(results, key=lambda result: result[0]), strict=True):
            content["parts"][slot] = part
    if first_id:
        adaptation.warning("tool_call_id_omitted", path_of(first_id), "This endpoint takes no call ids")
