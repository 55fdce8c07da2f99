from connect_llm import Connect, ConversionContext, Options

CONNECT = Connect()


def request(source, target, body, model="m"):
    context = ConversionContext(Options(claude_default_max_tokens=4000), upstream_model=model)
    return CONNECT.convert_request(source, target, body, context).diagnostics


def response(source, target, body):
    return CONNECT.convert_response(source, target, body).diagnostics


def stream(source, target, events):
    state = CONNECT.new_response_stream(source, target)
    for event in events:
        state.accept(event)
    state.finish()
    return state.diagnostics
