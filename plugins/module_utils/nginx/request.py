"""Prove an answer of nginx with one request."""

from __future__ import annotations

import base64
import http.client
import json
import ssl
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from ..system.errors import ServiceError
from .model import HttpRequest, RequestProbe, RequestProof
from .site import BLOCK, OWN_HOST, body_length, url_path

CAUSES = {
    400: "Check headers and body.",
    401: "The site wants a login. Give Authorization under headers.",
    403: "The site denies it: look for allow and deny, or a folder without an index file.",
    404: "Check path, nginx_site_documents, and that Host under headers is the server_name that you mean.",
    405: "nginx serves files only to GET and HEAD. Check method and path.",
    413: "The body is larger than the site's client_max_body_size.",
    502: "The site passes it to a backend that does not answer. Start that, or name one in nginx_site_backends.",
}


def prove(server: str, size: int | None) -> str | None:
    """Request the file of `size` bytes, or the answer from memory. Give the TLS version and cipher, if any."""
    request = HttpRequest(
        server=server,
        method="GET",
        path=url_path(size),
        headers={"Host": OWN_HOST},
        body="",
        status=[200],
        length=body_length(size),
    )
    return prove_request({"shown": request, "file": None})["tls"]


def prove_request(probe: RequestProbe) -> RequestProof:
    """Send the request once. Raise ServiceError unless the answer is the right one."""
    request = json.loads(Path(probe["file"]).read_text(encoding="utf-8")) if probe["file"] else probe["shown"]
    url = probe["shown"]["server"] + probe["shown"]["path"]
    headers = {name: value.encode() for name, value in request["headers"].items()}
    try:
        with closing(_connection(request["server"])) as connection:
            connection.connect()
            cipher = connection.sock.cipher() if isinstance(connection.sock, ssl.SSLSocket) else None
            connection.request(request["method"], request["path"], base64.b64decode(request["body"]) or None, headers)
            answer = connection.getresponse()
            length = sum(map(len, iter(lambda: answer.read(BLOCK), b"")))
    except ssl.SSLError as error:
        raise ServiceError(
            f"{url} failed in TLS ({error.reason}). ssl_ciphers and ssl_protocols must suit this host and the "
            "parameter certificate, which is ecdsa or rsa."
        ) from error
    except (OSError, http.client.HTTPException) as error:
        raise ServiceError(
            f"{url} gave no answer ({error}). Check benchlab-nginx.service, lab_address and any firewall on the way."
        ) from error
    said = f"{url} answered {answer.status} {answer.reason}"
    if request["length"] is not None and (answer.status not in request["status"] or length != request["length"]):
        raise ServiceError(
            f"{said} with {length} bytes, not {request['status'][0]} with {request['length']}. "
            "Check nginx_directives, and that nginx's user may enter every directory above its files."
        )
    if answer.status not in request["status"]:
        problem = mismatch(answer.status, request["status"], location=answer.getheader("Location"))
        raise ServiceError(f"{said}, {problem}")
    return {"status": answer.status, "length": length, "tls": f"{cipher[1]} {cipher[0]}" if cipher else None}


def mismatch(status: int, expected: list[int], seen: list[int] | None = None, location: str | None = None) -> str:
    """The end of a sentence about a wrong status, with its likely cause. `seen` are those of all the answers."""
    cause = CAUSES.get(status, "See journalctl --unit benchlab-nginx." if status >= 500 else "")
    if location and 300 <= status < 400:
        cause = f"It leads to {location.partition('?')[0]}, and redirects are not followed. Check protocol and path."
    way_out = f"If that is what you want to measure, set status: {seen if seen and len(seen) > 1 else status}."
    return " ".join(filter(None, (f"not {' or '.join(map(str, expected))}.", cause, way_out)))


def _connection(server: str) -> http.client.HTTPConnection:
    parts = urlsplit(server)
    if parts.scheme == "http":
        return http.client.HTTPConnection(parts.netloc, timeout=30)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # self-signed, and guards nothing
    return http.client.HTTPSConnection(parts.netloc, timeout=30, context=context)
