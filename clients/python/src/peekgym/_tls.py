"""TLS that trusts the system's authorities, or else the one certificate that a URL pins."""

import hashlib
import re
import socket
import ssl

from peekgym.errors import InvalidInput


def pin_of(url: str) -> bytes | None:
    _, found, fragment = url.partition("#")
    if not found:
        return None
    if not url.startswith("wss:"):
        raise InvalidInput("only a wss:// url can have a pin")
    if not re.fullmatch("sha256=[0-9a-fA-F]{64}", fragment):
        raise InvalidInput("a pin is #sha256= and 64 hexadecimal digits; copy the whole URL that the server printed")
    return bytes.fromhex(fragment.removeprefix("sha256="))


def secure(sock: socket.socket, host: str | None, pin: bytes | None) -> ssl.SSLSocket:
    """Checks the server's certificate, before anything is sent to it."""
    if pin is None:
        try:
            return ssl.create_default_context().wrap_socket(sock, server_hostname=host)
        except ssl.SSLCertVerificationError as error:
            raise ConnectionError(f"{error}; if the server printed a URL with #sha256=, use all of it") from None
    # The pin takes the place of the checks on the name, the dates and the authority.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    secured = context.wrap_socket(sock, server_hostname=host)
    if hashlib.sha256(secured.getpeercert(binary_form=True) or b"").digest() != pin:
        secured.close()
        raise ConnectionError("its certificate does not match the URL's pin; use the URL that the server printed")
    return secured
