"""Keep secrets out of a portrait. Where text is free, only what is known to be harmless stays."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any, cast

from ..kernel.cmdline import key_of
from ..kernel.model import BootState
from ..nginx import site
from ..record.software import BOOT_ARGUMENT
from ..services.model import InstanceState
from ..system.identifiers import SECRET_WORD, URL
from .model import WITHHELD, PortraitFile

SECRET_NAME = re.compile(
    rf"({SECRET_WORD}|pass|passphrase|pw|psk|\bpin|key|auth|(secret|role)_id|init_(connect|replica|slave))$",
    re.IGNORECASE,
)
ASSIGNED_SECRET = re.compile(rf"({SECRET_WORD}(?:_\w+)?[\"']?[ \t]*[=:][ \t]*)(\"[^\"\n]*\"|[^\s,]+)", re.IGNORECASE)
SECRET_OPTION = re.compile(rf"(--[\w-]*{SECRET_WORD} +)(\"[^\"\n]*\"|\S+)", re.IGNORECASE)
FOREIGN_COMMENT = re.compile(r"(--comment | # |log prefix=)(?!\"?benchlab)(\"[^\n]*?(?<!\\)\"|(?<=# ).*|\S+)")
UNIT_SECRET = re.compile(r"^(\s*(?:Environment|\w*Credential\w*)\s*=)(?:.*\\\n)*.*", re.MULTILINE)
SWITCH = re.compile(r"on|off|\"\"|", re.IGNORECASE)
PLAIN_VALUE = re.compile(r"on|off|yes|no|y|n|auto|none|\d[\d,-]{0,8}[kmg]?", re.IGNORECASE)
PLAIN_ARGUMENT = re.compile(
    r"[a-z][a-z0-9_.-]{0,30}|(BOOT_IMAGE|root|console|crashkernel|cma|memmap|resume)=[\w/=,.:()+-]+"
)
PRIVATE_SYSCTL = (
    r"[\w./-]*(?:_key|secret)"
    r"|kernel\.(?:core_pattern|domainname|hostname|hotplug|modprobe|poweroff_cmd|random\.boot_id|random\.uuid)"
)
SET_SYSCTL = re.compile(
    rf'(^(?:{PRIVATE_SYSCTL}) = |"sysctl\.(?:{PRIVATE_SYSCTL})",[^}}]*?"value": ")[^"\n]*', re.MULTILINE
)
NGINX_STATEMENT = re.compile(
    r"|events|http|server|stub_status|[01]+|worker_cpu_affinity"
    r"|(daemon|user|pid|(access|error)_log|worker_\w+|listen|root|open_file_cache|\w+_temp_path|allow|deny) [^#$]*"
    r"|ssl_(protocols|ciphers|ecdh_curve|session_cache) [^#$]*"
    rf"|ssl_certificate(_key)? {site.ETC}/\w+\.pem"
    rf"|location (/|/small/|= {re.escape(site.MEMORY_PATH)})|return 200 \"{re.escape(site.MEMORY_BODY)}\""
    r"|(aio|directio|etag|gzip|http2|sendfile|(?!secure|auth)[a-z2]+(_[a-z]+)+)( (on|off|auto|\d+[a-z]{0,2}))+"
)


def without_secrets(seen: PortraitFile, comments: Collection[str] = ()) -> PortraitFile:
    """`comments` are those that the roles write into their services' configuration."""
    clean: dict[str, Any] = {key: _scrubbed(section) for key, section in seen.items()}
    result = cast(PortraitFile, {**clean, "commands": seen["commands"], "packages": seen["packages"]})
    result["kernel"]["boot"] = _boot(seen["kernel"]["boot"])
    result["sysctls"] = {key: value and _sysctl(key, value) for key, value in result["sysctls"].items()}
    result["files"] = {path: text and SET_SYSCTL.sub(rf"\1{WITHHELD}", text) for path, text in result["files"].items()}
    for original in (*result["kernel"]["originals"], *result["network"]["originals"]):
        key = original["tunable"].removeprefix("sysctl.")
        original["value"] = _sysctl(key, original["value"])
        original["current"] = original["current"] and _sysctl(key, original["current"])
    _configure(result["nginx"], seen["nginx"], _nginx_line, comments)
    for name, instance in seen["mysql"]["instances"].items():
        _configure(result["mysql"]["instances"][name], instance, _mysql_line, comments)
        if "variables" in instance:
            variables = {key: _mysql_value(key, value) for key, value in instance["variables"].items()}
            result["mysql"]["instances"][name]["variables"] = variables
    if result["variant"]:
        result["variant"]["variant"] = {key: _varied(key, it) for key, it in result["variant"]["variant"].items()}
    local = result["storage"].get("directories", {})
    result["record"]["mounts"] = {
        target: mount if target in cast("Collection[str]", local) else [mount[0], WITHHELD]
        for target, mount in result["record"]["mounts"].items()
    }
    return result


def _scrubbed(value: Any) -> Any:
    """A copy without URLs, assigned secrets and other people's comments on firewall rules."""
    if isinstance(value, dict):
        return {
            key: WITHHELD if key == "comment" and not str(item).startswith("benchlab") else _scrubbed(item)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [_scrubbed(item) for item in value]
    if not isinstance(value, str):
        return value
    for pattern in (UNIT_SECRET, ASSIGNED_SECRET, SECRET_OPTION, FOREIGN_COMMENT):
        value = pattern.sub(rf"\1{WITHHELD}", value)
    return URL.sub(WITHHELD, value)


def _sysctl(key: str, value: str) -> str:
    return WITHHELD if re.fullmatch(PRIVATE_SYSCTL, key) else value


def _varied(name: str, value: Any) -> Any:
    plain = isinstance(value, (str, int, float)) and re.fullmatch(r"[\w.-]*", str(value))
    return value if plain and not SECRET_NAME.search(name) else WITHHELD


def _boot(seen: BootState) -> BootState:
    trial = seen["trial"]
    managed = {*seen["kept"]["keys"], *(trial["keys"] if trial else ())}

    def words(line: list[str]) -> list[str]:
        """What follows `--` goes to init, not to the kernel."""
        return [_argument(word, managed) for word in (line[: line.index("--")] if "--" in line else line)]

    return {
        **seen,
        "running": words(seen["running"]),
        "default": seen["default"] and words(seen["default"]),
        "originals": {key: words(line) for key, line in seen["originals"].items()},
        "kept": {"keys": seen["kept"]["keys"], "added": words(seen["kept"]["added"])},
        "trial": {**trial, "added": words(trial["added"]), "default": words(trial["default"])} if trial else None,
    }


def _argument(word: str, managed: Collection[str]) -> str:
    name, equals, value = word.partition("=")
    known = key_of(word) in managed or BOOT_ARGUMENT.fullmatch(word) or PLAIN_ARGUMENT.fullmatch(word)
    private = equals and (SECRET_NAME.search(name) or _scrubbed(word) != word)
    if (known or PLAIN_VALUE.fullmatch(value)) and not private:
        return word
    return f"{name}={WITHHELD}" if equals else WITHHELD


def _configure(
    clean: InstanceState, seen: InstanceState, redact: Callable[[str], str], comments: Collection[str]
) -> None:
    def lines(text: str | None) -> str | None:
        return text and "\n".join(line if line.strip() in comments else redact(line) for line in text.split("\n"))

    clean["config"], clean["loaded"] = lines(seen["config"]), lines(seen["loaded"])


def _nginx_line(line: str) -> str:
    statements = (statement.strip() for statement in re.split(r"[;{}]", line))
    harmless = all(map(NGINX_STATEMENT.fullmatch, statements)) and _scrubbed(line) == line
    return line if harmless else f"# {WITHHELD}"


def _mysql_line(line: str) -> str:
    name, equals, value = line.partition("=")
    if line.lstrip().startswith(("#", ";")):
        return f"# {WITHHELD}"
    if not equals:
        return str(_scrubbed(line))
    return line if _mysql_value(name.strip(), value.strip()) != WITHHELD else f"{name}= {WITHHELD}"


def _mysql_value(name: str, value: str) -> str:
    private = SECRET_NAME.search(name.replace("-", "_")) and not SWITCH.fullmatch(value)
    return WITHHELD if private or _scrubbed(value) != value else value
