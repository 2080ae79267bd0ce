"""What is read of nginx, and what its plan hands to the tasks of its role."""

from __future__ import annotations

from typing import Any, TypedDict

from ..services.model import InstanceState, Process, ServiceSection, ServiceWork


class UserSiteState(TypedDict):
    """The checksum of each configuration file by its path, and of the documents by their home, if they are sound."""

    files: dict[str, str]
    documents: dict[str, str | None]


class _WithUserSite(TypedDict, total=False):
    site: UserSiteState


class NginxSection(InstanceState, ServiceSection, _WithUserSite):
    """`homes` has, for each directory that holds a site, the size of each of its files."""

    version: str | None
    workers: list[Process]
    certificates: list[str]
    most_open_files: int | None
    homes: dict[str, dict[str, int]]


class NginxDeployment(TypedDict):
    """The options of the module nginx_instance."""

    program: str
    config: str
    unit: str
    home: str
    sizes: list[int]
    urls: list[str]


class SiteWork(TypedDict, total=False):
    """The `work` of the action nginx_site. `documents` has a path on the control node for each of the customer's."""

    options: dict[str, Any]
    path: str
    documents: dict[str, str]
    remove: list[str]


class NginxWork(ServiceWork, total=False):
    site: SiteWork
    instance: NginxDeployment
    files: dict[str, None]
    prune: list[str]


class HttpRequest(TypedDict):
    """A request and its right answer. `body` is in Base64; `length` is that of the answer, if it is known."""

    server: str
    method: str
    path: str
    headers: dict[str, str]
    body: str
    status: list[int]
    length: int | None


class RequestProbe(TypedDict):
    """`shown` has no secret and no body. If that is not all, `file` in the sample's directory has the whole request."""

    shown: HttpRequest
    file: str | None


class RequestProof(TypedDict):
    """What nginx answered. `tls` is the version and the cipher."""

    status: int
    length: int
    tls: str | None
