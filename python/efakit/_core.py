"""Stands for the compiled core that suits the processor. EFAKIT_ISA=baseline or avx2 overrides the choice."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

from . import _cpu

_levels = ("avx2", "baseline") if _cpu.has_avx2 else ("baseline",)
_usable = [level for level in _levels if find_spec(f"efakit._core_{level}")]
_level = os.environ.get("EFAKIT_ISA") or _usable[0]
if _level not in _usable:
    raise ImportError(f"EFAKIT_ISA={_level} cannot run here. Choose one of: {', '.join(_usable)}.")
sys.modules[__name__] = import_module(f"efakit._core_{_level}")
