"""Reasoning state for clients that send back only a turn's content and its calls.

The calls get short ids that lead to a record of the rest. Every call does, since a stream shows a call's id before it
shows whether the turn has any state.
"""

from ..core.fields import dicts_in
from ..core.paths import Json
from ..protocols.common.stored import EchoedCalls
from .keeper import Keeper, Lookups
from .records import Alias, Aliases, RecordKind, RecordName


class EchoKeeper(Keeper):
    def __init__(self, request: Json, echoes: EchoedCalls) -> None:
        super().__init__(request, echoes.may_store(request))
        self._echoes = echoes

    def restore(self) -> Lookups:
        echoes = self._echoes
        messages = dicts_in(self.request, echoes.messages_key)
        aliases = [Alias.parse(call.get("id")) for _, message in messages for call in self._calls_of(message)]
        records = yield [RecordName(RecordKind.CALLS, alias.token) for alias in aliases if alias is not None]
        calls = {alias: call for record in records.values() for alias, call in record["calls"].items()}
        # A client may split a turn, or repeat it. Its state goes back once, with the first of its calls.
        turns = {name.token: dict(enumerate(record["turns"])) for name, record in records.items()}
        own_ids: dict[str, str] = {}
        for index, message in messages:
            for call in self._calls_of(message):
                if (alias := Alias.parse(call.get("id"))) is None:
                    continue
                if stored := calls.pop(call["id"], None):
                    own_ids[call["id"]] = stored["fields"]["id"]
                    call.update(stored["fields"])
                    message.update(turns[alias.token].pop(stored["turn"], {}))
                elif alias.token not in turns and not message.get(echoes.state_key):
                    self.lost.append((echoes.messages_key, index))
            if isinstance(id := message.get(echoes.result_key), str) and id in own_ids:
                message[echoes.result_key] = own_ids.pop(id)

    def rename(self, payload: Json, aliases: Aliases) -> None:
        for turn in self._echoes.turns_in(payload):
            for call in self._calls_of(turn):
                aliases.replace(call, "id", "call")

    def needs_answer(self, aliases: Aliases) -> bool:
        return bool(aliases.originals)  # only calls have them

    def records_of(self, answer: Json, aliases: Aliases) -> dict[RecordName, Json]:
        turns = [turn for turn in self._echoes.turns_in(answer) if self._calls_of(turn)]
        calls: Json = {}
        for index, turn in enumerate(turns):
            for call in self._calls_of(turn):
                alias = Alias.parse(call.get("id"))
                if alias is not None and alias.serial is not None:
                    own = {"id": aliases.originals[alias.serial], **self._dropped_from(call)}
                    calls[call["id"]] = {"turn": index, "fields": own}
        record = {"turns": [self._dropped_from(turn) for turn in turns], "calls": calls}
        return {RecordName(RecordKind.CALLS, aliases.token): record} if calls else {}

    def _calls_of(self, turn: Json) -> list[Json]:
        return [call for _, call in dicts_in(turn, self._echoes.calls_key)]

    def _dropped_from(self, holder: Json) -> Json:
        return {key: holder[key] for key in self._echoes.dropped_keys if holder.get(key)}
