"""Read the files that users save, in UTF-8 or UTF-16 and with or without a byte-order mark."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import yaml


def encoding_of(start: bytes) -> str:
    return json.detect_encoding(start)


def decode(content: bytes, errors: str = "strict") -> str:
    return content.decode(encoding_of(content), errors)


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, as a careless merge leaves it, and keeps dates as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _loader, node: node.value)


def read_yaml(path: Path) -> Any:
    """Raises OSError, or ValueError with a sentence that names the file and the line."""
    try:
        return yaml.load(decode(path.read_bytes()), _Loader)
    except UnicodeError as error:
        raise ValueError(f"{path} is not text in UTF-8.") from error
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it holds a control character")
        raise ValueError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}.") from error
