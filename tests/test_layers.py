"""The folders of the core and of the package form layers, and vector code stays in one of them."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "cpp" / "src"
PACKAGE = Path(__file__).parents[1] / "python" / "efakit"
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
VECTOR_CODE = re.compile(
    r"""\bPacket\w* | \bsimd\b | \binternal::p\w+ | \bEFAKIT_UNROLL\b | \bkernels/(?:packet|tiles)\.hpp
    | \b_mm\d*_\w+ | \b__m\d+ | \w*intrin\.h | \barm_(?:neon|sve)\.h
    | \b__builtin_prefetch | \bvector_size\b""",
    re.VERBOSE,
)
# The lowest layers, with all the folders that each may include.
FOUNDATIONS = {
    "runtime": set(),
    "kernels": {"runtime"},
    "linalg": {"runtime", "kernels"},
    "data": {"runtime", "kernels", "linalg"},
}


@pytest.fixture(scope="module")
def sources():
    """Each file's text without its comments, by its path in cpp/src."""
    return {
        path.relative_to(SOURCE).as_posix(): re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
        for path in SOURCE.rglob("*.[ch]pp")
    }


@pytest.fixture(scope="module")
def included(sources):
    """The other folders that each folder includes. The public headers belong to no layer."""
    graph = {}
    for name, text in sources.items():
        folder = name.split("/")[0]
        headers = [header for header in INCLUDE.findall(text) if not header.startswith("efakit/")]
        assert set(headers) <= set(sources), f"{name} must include headers by their paths in cpp/src"
        graph.setdefault(folder, set()).update({header.split("/")[0] for header in headers} - {folder})
    return graph


def test_folders_have_no_include_cycle(included):
    assert "linalg" in included["extraction"]
    graphlib.TopologicalSorter(included).prepare()  # raises CycleError, which names the folders


@pytest.mark.parametrize("folder", FOUNDATIONS)
def test_the_lowest_layers_include_only_those_below(included, folder):
    assert included[folder] <= FOUNDATIONS[folder]


def test_kernels_know_no_public_header_but_the_matrix(sources):
    kernels = "".join(text for name, text in sources.items() if name.startswith("kernels/"))
    public = {header for header in INCLUDE.findall(kernels) if header.startswith("efakit/")}
    assert public == {"efakit/matrix.hpp"}


def test_vector_code_is_in_kernels_alone(sources):
    found = {name for name, text in sources.items() if VECTOR_CODE.search(text)}
    assert "kernels/products.cpp" in found
    assert {name for name in found if not name.startswith("kernels/")} == set()


def imports_of(path):
    """The package's files that a module imports when it runs, at its top or within functions."""
    nodes = [ast.parse(path.read_text(encoding="utf-8"))]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for target in [base] if node.module else [base / alias.name for alias in node.names]:
                yield target.relative_to(PACKAGE)
        is_for_types = isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test)
        nodes += node.orelse if is_for_types else ast.iter_child_nodes(node)


def test_the_package_has_no_import_cycle():
    modules = {
        path.relative_to(PACKAGE).with_suffix(""): set(imports_of(path)) for path in PACKAGE.rglob("*.py")
    }
    folders = {}
    for module, targets in modules.items():
        folders.setdefault(module.parts[0], set()).update(
            {target.parts[0] for target in targets} - {module.parts[0]}
        )
    assert "_input" in folders["_analyses"]
    graphlib.TopologicalSorter(modules).prepare()
    graphlib.TopologicalSorter(folders).prepare()
