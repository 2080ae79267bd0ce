"""What becomes of each directive of a user's site: it stays, is set aside, or has its path or address mapped."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ...module_utils.nginx import site
from ..core.errors import LabError
from . import config
from .site_file import Notes
from .syntax import Directive, walk

TABLES = ("map", "geo", "types", "split_clients", "charset_map")  # their lines are data
READS = re.compile(
    r"root|alias|auth_basic_user_file|\w+_ssl_(certificate(_key)?|trusted_certificate|crl|password_file)"
)
PASSES = re.compile(r"(proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass")
BACKEND = re.compile(
    r"(?P<scheme>(?:[a-z]+|\$scheme)://)?(?P<address>unix:[^:]+|[^/]+?):?"
    r"(?P<rest>(?:/|\$\{?(?:request_uri|uri|is_args|\d)\b).*|)",
    re.DOTALL,
)
LOOPBACK = re.compile(r"(?:localhost|127\.\d+\.\d+\.\d+|\[::1\]|0\.0\.0\.0)(?::(\d+|\$\w+))?")
CODE = re.compile(r"\w+_by_lua\w*|lua_\w+|perl(_\w+)?|js_\w+")
ONE_VALUE = re.compile(r"on|off|\d+[a-z]{0,2}")
ABSENT = "benchlab_absent"  # an upstream whose only server is down
NOBODY = ("127.0.0.1:1", "down")
SET_ASIDE = {
    r"ssl|ssl_(certificate\w*|trusted_certificate|client_certificate|verify_\w+|stapling\w*|ocsp\w*|crl|dhparam"
    r"|password_file|reject_handshake)": "the role brings its own certificates",
    r"ssl_session_\w+": "TLS sessions are not resumed, so that a new connection makes a full handshake",
    r"http[23](_\w+)?|quic_\w+": "the load speaks HTTP/1.1",
    r"error_log": "errors go to journalctl --unit benchlab-nginx",
    r"\w+_temp_path|client_body_in_file_only": f"temporary files go to {site.RUN}",
    r"\w+_store|dav_methods": "requests must not change the documents",
    r"state|\w+_key_log|\w+_state_path": "it would write outside the collection's folders",
}


@dataclass
class Rules:
    """`declared` are the role's variables that are set, and `given` the directives that nginx_directives has.

    `listens` are the ports and sockets of the site's own servers, and `inner` those that it passes requests to.
    """

    home: str
    notes: Notes
    backends: Mapping[str, str]
    declared: Collection[str]
    given: Collection[str]
    upstreams: Collection[str]
    formats: Collection[str]
    listens: Collection[str]
    inner: list[str] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    caches: list[str] = field(default_factory=list)
    overruled: set[str] = field(default_factory=set)
    named_backends: set[str] = field(default_factory=set)

    def applied(self, directives: Iterable[Directive]) -> Iterator[Directive]:
        for it in directives:
            if CODE.fullmatch(it.name):
                raise LabError(f"{it.origin}: {it.name} runs code inside nginx, which needs a module. Remove it.")
            if it.name == "upstream" and it.block is not None:
                yield it.with_block(self._upstream(it.block))
            elif reason := self._why_not(it):
                self.notes.set_aside(it, reason)
            elif it.block is None or it.name in TABLES:
                yield self._mapped(it)
            else:
                yield self._mapped(it).with_block(self.applied(it.block))

    def _upstream(self, directives: Iterable[Directive]) -> Iterator[Directive]:
        for it in directives:
            if it.name == "server" and it.args:
                address = self._backend(it, it.first)
                yield it.with_args(address, *it.args[1:]) if address else it.with_args(*NOBODY)
            else:  # here, keepalive_timeout is not the profile's
                yield from [it] if it.name.startswith("keepalive") else self.applied([it])

    def _why_not(self, it: Directive) -> str | None:
        variable = config.OWN_VARIABLES.get(it.name)
        if variable in self.declared:
            return f"{variable} is set"
        if it.name in self.given and (it.name.startswith("ssl_") or ONE_VALUE.fullmatch(" ".join(it.args))):
            return "nginx_directives sets it"
        if it.name == "resolver" and not self.backends:
            return "no backend is on another host"
        return next((reason for names, reason in SET_ASIDE.items() if re.fullmatch(names, it.name)), None)

    def _mapped(self, it: Directive) -> Directive:
        if it.name in config.OWN_VARIABLES:
            self.overruled.add(it.name)
            self.notes.add(it, "the site keeps its own {}, in place of the profile's")
        if not it.args:
            return it
        if READS.fullmatch(it.name):
            return it.with_args(self.document(it.first), *it.args[1:])
        if it.name == "if" and re.fullmatch(r"\( ?!?-[fdex] /.*", " ".join(it.args)):
            return it.with_args(*(self.document(word) if word.startswith("/") else word for word in it.args))
        if it.name == "access_log":
            return self._log(it)
        if it.name.endswith("_cache_path"):
            self.notes.add(it, f"{{}} is in {self.home}/cache")
            return it.with_args(f"{self.home}/cache/{_number(self.caches, it.first)}", *it.args[1:])
        return self._passed(it) if PASSES.fullmatch(it.name) else it

    def document(self, path: str) -> str:
        return f"{self.home}/site{customers_path(path)}"

    def _log(self, it: Directive) -> Directive:
        if it.first in ("off", "/dev/null"):
            return it
        path, rest = f"{self.home}/logs/site-{_number(self.logs, it.first)}.log", list(it.args[1:])
        self.notes.add(it, f"{{}} goes to {self.home}/logs")
        if rest and rest[0] not in ("combined", *self.formats):
            self.notes.add(it, f'the log format "{rest[0]}" is not in the site file, so it is nginx\'s "combined"')
            rest[0] = "combined"
        return it.with_args(path, *rest)

    def _passed(self, it: Directive) -> Directive:
        parts = BACKEND.fullmatch(it.first)
        if not parts or parts["address"] in self.upstreams:
            return it
        scheme, typed = parts["scheme"] or "", parts["address"]
        address = self._backend(it, typed, "443" if scheme == "https://" else "80") or ABSENT
        if not scheme and address == ABSENT:  # the variable may hold the scheme and the path too
            return it.with_args(f"http://{ABSENT}" if it.name == "proxy_pass" else ABSENT)
        separator = ":" if address.startswith("unix:") and parts["rest"] else ""
        return it.with_args(f"{scheme}{address}{separator}{parts['rest']}", *it.args[1:])

    def _backend(self, it: Directive, address: str, usual_port: str = "80") -> str | None:
        """None for one on another host that the inventory does not name: it may be the customer's production."""
        self.named_backends.add(address)
        local = LOOPBACK.fullmatch(address)
        own = (local[1] or usual_port) if local else address
        if address in self.backends:
            self.notes.add(it, f"the backend {address} is {self.backends[address]}, which gets the load")
            return self.backends[address]
        if own in self.listens:
            self.notes.add(it, f"the backend {address} is a server of the site, and is reached by a Unix socket")
            return inner_socket(_number(self.inner, own))
        if local or address.startswith("unix:"):
            self.notes.add(it, f"the backend {address} is yours to start on the server")
            return address
        self.notes.add(it, f"the backend {address} gets no load, and answers 502, unless nginx_site_backends names it")
        return None


def upstreams(directives: Iterable[Directive]) -> set[str]:
    """The names of the upstream blocks, and the variables that can only hold one of those."""
    every, values = list(walk(directives)), defaultdict[str, set[str]](set)
    names = {it.first for it in every if it.name == "upstream"}
    for it in every:
        if it.name == "set" and it.args:
            values[it.first].add(it.args[-1])
        elif it.name in TABLES and it.args:
            values[it.args[-1]] |= {entry.first for entry in it.block or () if entry.args}
    return names | {variable for variable, held in values.items() if held and held <= names}


def customers_path(path: str) -> str:
    """As an absolute path that cannot lead above the root. A last slash matters to `alias`."""
    normal = posixpath.normpath("/" + path.lstrip("/"))
    return normal + "/" if path.endswith("/") and normal != "/" else normal


def inner_socket(number: int) -> str:
    return f"unix:{site.RUN}/site-{number}.sock"


def _number(known: list[str], name: str) -> int:
    if name not in known:
        known.append(name)
    return known.index(name) + 1
