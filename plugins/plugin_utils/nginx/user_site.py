"""From a user's site file to the configuration that the role's nginx includes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from ...module_utils.nginx import site
from ..core.errors import LabError
from ..core.spelling import advice
from ..core.user_files import UserFile, checksum
from . import config, site_rules, syntax
from .site_file import VARIABLE, Notes, SiteSource
from .site_rules import Rules
from .site_servers import Front, Server, front
from .syntax import Directive

KEPT_OUTSIDE_HTTP = {
    "main": ("pcre_jit", "thread_pool", "timer_resolution"),
    "events": ("accept_mutex", "accept_mutex_delay", "multi_accept", "worker_aio_requests"),
}
HTTP_ONLY = re.compile(
    r"upstream|map|geo|split_clients|log_format|\w+_zone|\w+_cache_path|(map|server_names|variables)_hash_\w+"
)
# In the http block, these would also rule the role's own answers and its count of requests, or clash with its lines.
FOR_THE_SITE_ALONE = (
    ("allow", "deny"),
    *((name,) for name in ("auth_basic", "auth_request", "limit_req", "limit_conn", "limit_rate", "root")),
    *((name,) for name in (*config.OWN_VARIABLES, "default_type")),
)
AROUND_A_SITE = (  # in the nginx.conf of every distribution
    Directive("include", ("/etc/nginx/mime.types",)),
    Directive("default_type", ("application/octet-stream",)),
)
DEFAULT_ROOT = "/html"  # nginx's own, below its prefix


class SiteOptions(TypedDict):
    """All that the configuration follows from. `endpoints` are by http, rsa and ecdsa; `declared` are variables."""

    file: str
    home: str
    endpoints: dict[str, str]
    backends: dict[str, str]
    declared: list[str]
    directives: dict[str, list[str]]


@dataclass(frozen=True)
class UserSite:
    """`text` may hold secrets, so it is in no plan. `outer` are lines for the contexts main and events.

    hosts      the name of the main server, by protocol.
    roots      the customer's folders that are served, the main one first.
    logins     the customer's files of passwords.
    overruled  the profile's directives for which the site has a value of its own.
    """

    text: str
    outer: dict[str, list[str]]
    files: tuple[UserFile, ...]
    notes: list[str]
    hosts: dict[str, str | None]
    roots: list[str]
    logins: list[str]
    overruled: list[str]
    inner_servers: int
    logs: bool

    @property
    def path(self) -> str:
        """Named by its content, so the configuration that nginx has loaded tells which site is in force."""
        return f"{site.ETC}/site-{checksum(self.text)[:16]}.conf"


def adapted(options: SiteOptions) -> UserSite:
    source = SiteSource.read(options["file"])
    notes, given = source.notes, {name: _lines(it) for name, it in options["directives"].items()}
    http, outer = _contexts(source.directives, notes, given)
    servers = [Server(it) for it in http if it.name == "server" and it.block is not None]
    if not servers:
        raise LabError(
            f"{VARIABLE}: {options['file']} has no server and no location. If it includes them, put those files "
            "beside it in their folders, such as conf.d, or ask for the output of `nginx -T`."
        )
    rules = Rules(
        options["home"],
        notes,
        options["backends"],
        options["declared"],
        given={it.name for it in given["http"] + given["server"]},
        upstreams=site_rules.upstreams(http + given["http"]),
        formats={it.first for it in http + given["http"] if it.name == "log_format"},
        listens={port for it in servers for port in it.local_ports},
    )
    common = list(rules.applied(it for it in http if it.name != "server" or it.block is None))
    shared = [it for it in common if not any(it.name in names for names in FOR_THE_SITE_ALONE)]
    bodies = {it: _body(it, common, given, rules) for it in servers}
    for name in options["backends"].keys() - rules.named_backends:
        raise LabError(f'nginx_site_backends: the site has no backend "{name}". {advice(name, rules.named_backends)}')
    fronts = {protocol: front(protocol, servers, rules.inner, notes) for protocol in ("http", "https")}
    tls = [it for it in _lines(config.tls_lines(options["directives"])) if not _has(shared, it.name)]
    blocks = [
        *(it for name, at in options["endpoints"].items() for it in _on_port(name, at, fronts, bodies, tls)),
        *_on_sockets(rules.inner, bodies, tls),
    ]
    absent = Directive("upstream", (site_rules.ABSENT,), (Directive("server", site_rules.NOBODY),))
    mains = [it.main for it in fronts.values()]
    return UserSite(
        text=syntax.render([absent, *shared, *blocks]),
        outer=outer,
        files=tuple(source.files.values()),
        notes=notes.lines(),
        hosts={protocol: it.main.host for protocol, it in fronts.items()},
        roots=_roots(http, [it.block for it in sorted([*mains, *servers], key=lambda it: it.rank[0])]),
        logins=[site_rules.customers_path(it.first) for it in syntax.walk(http) if it.name == "auth_basic_user_file"],
        overruled=sorted(rules.overruled),
        inner_servers=len(rules.inner),
        logs=bool(rules.logs),
    )


def _lines(lines: Iterable[str]) -> list[Directive]:
    return syntax.parse("\n".join(lines), "nginx_directives")


def _contexts(
    top: list[Directive], notes: Notes, given: Mapping[str, list[Directive]]
) -> tuple[list[Directive], dict[str, list[str]]]:
    """What belongs in the http block, and the lines to keep of the rest. Bare locations become one server."""
    outer: dict[str, list[str]] = {context: [] for context in KEPT_OUTSIDE_HTTP}
    if any(it.name in ("http", "events") and it.block is not None for it in top):
        main = [it for it in top if it.name not in ("http", "events")]
        events = [it for block in top if block.name == "events" for it in block.block or ()]
        for context, it in [*(("main", it) for it in main), *(("events", it) for it in events)]:
            if _has(given[context], it.name):
                notes.set_aside(it, "nginx_directives sets it")
            elif it.name in KEPT_OUTSIDE_HTTP[context] and it.block is None:
                outer[context].append(syntax.render([Directive(it.name, it.args)]).strip())
            elif it.name in config.OWN_VARIABLES:
                notes.set_aside(it, f"it is sized from the host, or by {config.OWN_VARIABLES[it.name]}")
            else:
                notes.set_aside(it, "the role runs nginx itself, for HTTP alone and without further modules")
        return [it for block in top if block.name == "http" for it in block.block or ()], outer
    bare = [it for it in top if not HTTP_ONLY.fullmatch(it.name)]
    if any(it.name in ("location", "root", "return") for it in bare) and not _has(top, "server"):
        top = [
            *(it for it in top if HTTP_ONLY.fullmatch(it.name)),
            Directive("server", (), tuple(bare), bare[0].origin),
        ]
    around = [*top, *given["http"]]
    lacking = [it for it in AROUND_A_SITE if it not in around and (it.name == "include" or not _has(around, it.name))]
    return [*lacking, *top], outer


def _has(directives: Iterable[Directive], name: str) -> bool:
    return any(it.name == name for it in directives)


def _body(
    server: Server, common: list[Directive], given: Mapping[str, list[Directive]], rules: Rules
) -> list[Directive]:
    """A server's directives without its `listen`, with those that it would inherit on the customer's host."""
    for listen in server.block.inner("listen"):
        rules.notes.add(listen, "{} and its options give way to the role's ports")
    own = [*rules.applied(it for it in server.block.block or () if it.name != "listen"), *given["server"]]
    names = {it.name for it in own}
    own += [it for group in FOR_THE_SITE_ALONE if names.isdisjoint(group) for it in common if it.name in group]
    rooted = _has(own + given["http"], "root")
    return own if rooted else [*own, Directive("root", (rules.document(DEFAULT_ROOT),))]


def _certified(kind: str, body: list[Directive], tls: list[Directive]) -> list[Directive]:
    files = [Directive(name, (f"{site.ETC}/{kind}.pem",)) for name in ("ssl_certificate", "ssl_certificate_key")]
    return [*files, *(it for it in tls if not _has(body, it.name)), *body]


def _on_port(
    name: str,
    endpoint: str,
    fronts: Mapping[str, Front],
    bodies: Mapping[Server, list[Directive]],
    tls: list[Directive],
) -> list[Directive]:
    """A certificate is chosen by server and not by port, so each port gets copies of its own."""
    chosen, blocks = fronts["http" if name == "http" else "https"], []
    for server, given_name in chosen.servers:
        body = bodies[server] if name == "http" else _certified(name, bodies[server], tls)
        if given_name:
            body = [Directive("server_name", (given_name,)), *(it for it in body if it.name != "server_name")]
        words = [endpoint, *([] if name == "http" else ["ssl"]), *(["default_server"] if server is chosen.main else [])]
        blocks.append(server.block.with_block([Directive("listen", tuple(words)), *body]))
    return blocks


def _on_sockets(
    inner: Sequence[str], bodies: Mapping[Server, list[Directive]], tls: list[Directive]
) -> list[Directive]:
    blocks = []
    for number, port in enumerate(inner, 1):
        for server in sorted((it for it in bodies if port in it.listens), key=lambda it: it.rank[1]):
            secure = server.listens[port] == "https"
            listen = Directive("listen", (site_rules.inner_socket(number), *(["ssl"] if secure else [])))
            body = _certified("rsa", bodies[server], tls) if secure else bodies[server]
            blocks.append(server.block.with_block([listen, *body]))
    return blocks


def _roots(http: list[Directive], servers: list[Directive]) -> list[str]:
    """The main server's own root comes first. A path ends before a variable that `set` does not explain."""
    everything = list(syntax.walk([*servers, *http]))
    values = {it.first: it.args[1] for it in reversed(everything) if it.name == "set" and len(it.args) == 2}
    named = [*servers[0].inner("root"), *(it for it in http if it.name == "root")]
    named += [it for name in ("root", "alias") for it in everything if it.name == name]
    paths = [re.sub(r"\$\{?(\w+)\}?", lambda found: values.get(f"${found[1]}", found[0]), it.first) for it in named]
    folders = (site_rules.customers_path(re.sub(r"[^/]*\$.*", "", it)).rstrip("/") or "/" for it in paths)
    return list(dict.fromkeys(folders)) or [DEFAULT_ROOT]
