"""Carry a secret in a module's answer, which `ansible-playbook -vvv` prints, without showing it."""

from __future__ import annotations

import hashlib


def _masked(data: bytes, key: str, name: str) -> bytes:
    pad = hashlib.shake_256(f"{key}:{name}".encode()).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(pad, "big")).to_bytes(len(data), "big")


def conceal(text: str, key: str, name: str) -> str:
    """`key` is random, used for one answer only, and travels as a no_log argument."""
    return _masked(text.encode(), key, name).hex()


def reveal(concealed: str, key: str, name: str) -> str:
    return _masked(bytes.fromhex(concealed), key, name).decode()
