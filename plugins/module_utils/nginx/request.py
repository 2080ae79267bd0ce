"""Prove an answer of nginx with one request."""

from __future__ import annotations

import http.client
import ssl
from contextlib import closing
from urllib.parse import urlsplit

from ..system.errors import ServiceError
from .site import BLOCK, MEMORY_BODY, url_path


def prove(server: str, size: int | None) -> str | None:
    """Request the file of `size` bytes, or the answer from memory. Give the TLS version and cipher, if any."""
    url, expected = server + url_path(size), len(MEMORY_BODY) if size is None else size
    try:
        with closing(_connection(server)) as connection:
            connection.connect()
            cipher = connection.sock.cipher() if isinstance(connection.sock, ssl.SSLSocket) else None
            connection.request("GET", url_path(size))
            answer = connection.getresponse()
            length = sum(map(len, iter(lambda: answer.read(BLOCK), b"")))
    except (OSError, http.client.HTTPException) as error:
        raise ServiceError(
            f"{url} gave no answer ({error}). Check benchlab-nginx.service, lab_address and any firewall on the way."
        ) from error
    if (answer.status, length) != (200, expected):
        raise ServiceError(
            f"{url} answered {answer.status} {answer.reason} with {length} bytes, not 200 with {expected}. "
            "Check nginx_directives, and that nginx's user may enter every directory above its files."
        )
    return f"{cipher[1]} {cipher[0]}" if cipher else None


def _connection(server: str) -> http.client.HTTPConnection:
    parts = urlsplit(server)
    if parts.scheme == "http":
        return http.client.HTTPConnection(parts.netloc, timeout=30)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # self-signed, and guards nothing
    return http.client.HTTPSConnection(parts.netloc, timeout=30, context=context)
