"""Optional dependencies, imported on use."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra provides it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        hint = f'install efakit with its "{extra}" extra: pip install ".[{extra}]" in the efakit folder'
        raise ImportError(f"This needs {package}; {hint}.") from error
