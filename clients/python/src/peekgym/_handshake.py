"""The HTTP request that opens a websocket. A gateway may echo the token in any form, so its words are not repeated."""

import json
import logging

from websockets.client import ClientProtocol
from websockets.http11 import Response
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from peekgym import _tokens
from peekgym._stream import Stream
from peekgym.errors import refusal

# The library's own logger would print the token in a program that logs at DEBUG.
_QUIET = logging.Logger("peekgym", logging.CRITICAL)


def shake_hands(stream: Stream, url: str, subprotocol: str, stand_in: str | None) -> ClientProtocol:
    """Returns an open protocol, which has been given nothing beyond the server's answer."""
    uri = parse_uri("ws://localhost" if url.startswith("ws+unix:") else url.partition("#")[0])
    protocol = ClientProtocol(uri, subprotocols=[Subprotocol(subprotocol)], max_size=None, logger=_QUIET)
    request = protocol.connect()
    has_token = bool(_tokens.reveal(stand_in))
    if has_token:
        request.headers["Authorization"] = f"Bearer {_tokens.reveal(stand_in)}"
    protocol.send_request(request)
    stream.send(b"".join(protocol.data_to_send()))
    response = _read_response(stream, protocol)
    if response.status_code != 101:
        raise _explain(response, stand_in, has_token)
    if protocol.handshake_exc:
        raise ConnectionError("it is not a peekgym server: its answer does not open a websocket")
    if protocol.subprotocol != subprotocol:
        raise refusal("wrong_protocol", f"the server does not speak protocol {subprotocol}, which is this client's")
    return protocol


def _read_response(stream: Stream, protocol: ClientProtocol) -> Response:
    # A byte at a time, so that a frame which follows the answer is left whole.
    byte = memoryview(bytearray(1))
    while True:
        count = stream.receive(byte)
        if count:
            protocol.receive_data(bytes(byte))
        else:
            protocol.receive_eof()
        for event in protocol.events_received():
            assert isinstance(event, Response)
            return event
        if not count:
            raise ConnectionError("the server closed the connection")
        if protocol.handshake_exc:
            raise ConnectionError("its answer is not HTTP/1.1; if the server speaks TLS, use its wss:// URL")


def _explain(response: Response, stand_in: str | None, has_token: bool) -> Exception:
    code, message = _error_in(response)
    ours = code in ("forbidden", "wrong_protocol", "too_many_connections") or (code == "unauthorized" and not has_token)
    if ours and not _tokens.echoed(stand_in, message):
        return refusal(code, message)
    if response.status_code == 401:
        return refusal("unauthorized", "the token is missing or wrong; set PEEKGYM_TOKEN to the server's")
    return ConnectionError(f"it is not a peekgym server, or a gateway refused: HTTP status {response.status_code}")


def _error_in(response: Response) -> tuple[str, str]:
    try:
        error = json.loads(response.body)["error"]
        return str(error["code"]), str(error["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return "", ""
