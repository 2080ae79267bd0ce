"""What is read of nginx, and what its plan hands to the tasks of its role."""

from __future__ import annotations

from typing import TypedDict

from ..services.model import InstanceState, Process, ServiceSection, ServiceWork


class NginxSection(InstanceState, ServiceSection):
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


class NginxWork(ServiceWork, total=False):
    instance: NginxDeployment
    files: dict[str, None]
    prune: list[str]
