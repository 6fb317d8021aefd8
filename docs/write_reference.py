"""Write reference.md from the docstrings: `python docs/write_reference.py`. It needs scikit-learn."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import efakit as ek
from efakit._input.options import FitOptions, SampleOptions

PAGE = Path(__file__).with_name("reference.md")
MISSING = "**No docstring.**"
OPENING = f"""# API reference

Made from the docstrings by `python docs/write_reference.py`. Each name is a member of `efakit`.

`**options` are those of [Sample](#sample), for bare data: {", ".join(SampleOptions.__annotations__)}.
A function that fits also takes those of [fit](#fit): {", ".join(FitOptions.__annotations__)}.
"""


def public() -> dict[str, Any]:
    names = {name: getattr(ek, name) for name in (*ek.__all__, "Report", "Summary", "Table")}
    for prefix in ("plot", "datasets", "sklearn"):
        module = getattr(ek, prefix)
        names |= {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
    return {name: value for name, value in names.items() if not inspect.ismodule(value)}


@cache
def definitions() -> dict[type, ast.ClassDef]:
    """Only the source has the docstrings of fields."""
    modules = [module for name, module in sys.modules.items() if name.startswith("efakit.")]
    return {
        getattr(module, node.name): node
        for module in modules
        if str(module.__file__).endswith(".py")
        for node in ast.parse(inspect.getsource(module)).body
        if isinstance(node, ast.ClassDef)
    }


def call(name: str, function: Any) -> str:
    given = inspect.signature(function).parameters.values()
    own = [p.replace(annotation=p.empty) for p in given if p.name != "self" and p.default is not ...]
    rest = [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)] * any(
        p.default is ... for p in given
    )
    return f"{name}{inspect.Signature(own + rest)}"


def escaped(text: str) -> str:
    """Outside code spans, what Markdown would take for markup."""
    return re.sub(r"(`[^`]*`)|[*<|]|(?<!\w)_", lambda found: found[1] or "\\" + found[0], text)


def prose(docstring: str | None) -> str:
    """Its Args and Attributes become lists."""
    text = re.sub(r"\n {5,}", " ", inspect.cleandoc(docstring or ""))
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.MULTILINE)
    return escaped(re.sub(r"^ {4}([\w, ]+): ", r"- `\1`: ", text, flags=re.MULTILINE)) or MISSING


def members(cls: type, node: ast.ClassDef) -> Iterator[tuple[str, str, str | None]]:
    """Each one's name, its form and its docstring. A field may leave that to its class, and then has ""."""
    for each, after in pairwise([*node.body, None]):
        if isinstance(each, ast.FunctionDef):
            member = getattr(cls, each.name, None)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            yield each.name, call(each.name, member) if is_method else each.name, ast.get_docstring(each)
        elif isinstance(each, ast.AnnAssign | ast.Assign):
            name = ast.unparse(each.target if isinstance(each, ast.AnnAssign) else each.targets[0])
            yield name, name, ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""


def class_text(cls: type) -> str:
    lines, bare, seen = [], [], set()
    for base in filter(definitions().__contains__, cls.__mro__):
        for name, form, docstring in members(cls, definitions()[base]):
            if name.startswith("_") or name in seen:
                continue
            seen.add(name)
            if docstring != "":
                lines.append(f"- `{form}`: {' '.join(prose(docstring).replace('- `', '`').split())}")
            elif f" {name}:" not in (cls.__doc__ or ""):
                bare.append(f"`{name}`")
    return "\n".join(lines + [f"- {', '.join(bare)}"] * bool(bare))


def reference() -> str:
    names = dict(sorted(public().items(), key=lambda item: ("." in item[0], item[0][0].isupper(), item[0])))
    blocks = [OPENING]
    for name, value in names.items():
        blocks.append(f"## {name}")
        is_class = isinstance(value, type)
        if not is_class or name in ("Moments", "Rotation", "Sample", "sklearn.FactorAnalysis"):
            blocks.append(
                "```text\n" + textwrap.fill(call(name, value), 110, subsequent_indent="    ") + "\n```"
            )
        blocks += [prose(value.__doc__), class_text(value) if is_class else ""]
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
