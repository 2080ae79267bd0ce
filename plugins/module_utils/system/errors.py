"""The errors of code that runs on a target."""

from __future__ import annotations


class HostError(Exception):
    """Something failed on a host. The message names the cause and the way out, and holds no secret."""


class StateError(HostError):
    """One of the collection's own records cannot be trusted."""


class ServiceError(HostError):
    """A service cannot be set up, started or asked."""


class SampleError(HostError):
    """One sample fails, and the run goes on."""
