"""What a stateless gateway does: each call makes its own context."""

import json

from connect_llm import Connect, ConversionContext, Options

CONNECT = Connect()


def context_for(upstream, upstream_id="", **options):
    return ConversionContext(Options(**options), upstream_model=upstream.MODEL, upstream_id=upstream_id)


def send(client, upstream, history, **settings):
    return CONNECT.convert_request(
        client.NAME, upstream.NAME, client.request(history), context_for(upstream, **settings)
    )


def relay(upstream, client, events, context=None):
    """The events that the client receives."""
    state = CONNECT.new_response_stream(upstream.NAME, client.NAME, None, context)
    return received([result for event in events for result in state.accept(event)] + state.finish())


def received(results):
    return [json.loads(result.json()) for result in results]


def codes(result):
    return {diagnostic.code for diagnostic in result.diagnostics}
