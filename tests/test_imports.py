"""Imports point the way that a request flows."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ABOVE_THE_REWRITER = ("tersewire.addon.proxy", "tersewire.addon.launch", "tersewire.addon.cli", "mitmproxy")
UNKNOWN_TO_ENGINES = ("tersewire.addon", "mitmproxy", "sqlite3", "sqlite_utils")
SHARED = "tersewire.engines.checks."  # it imports nothing of ours
FORBIDDEN = {
    "engines": UNKNOWN_TO_ENGINES,
    "filters": (*UNKNOWN_TO_ENGINES, "tersewire.engines", "tersewire.rules"),
    "rules": (*UNKNOWN_TO_ENGINES, "tersewire.engines", "tersewire.filters"),
    "certs": ("tersewire.addon", "tersewire.engines"),
    "recipes": ("tersewire.addon", "tersewire.engines"),
    "addon/wire": (*ABOVE_THE_REWRITER, "tersewire.addon.conversation", "tersewire.addon.store"),
    "addon/store": (*ABOVE_THE_REWRITER, "tersewire.addon.conversation", "tersewire.addon.control"),
    "addon/conversation": (*ABOVE_THE_REWRITER, "tersewire.addon.control"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (".".join(filter(None, (getattr(node, "module", ""), name.name))) for name in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_direction(folder):
    found = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)]
    found = [(path, name) for path, name in found if not name.startswith(SHARED)]
    assert found
    assert [(path, name) for path, name in found if name.startswith(FORBIDDEN[folder])] == []


def test_no_private_name_of_mitmproxy_is_imported_and_only_the_proxy_uses_its_context():
    files = [path for folder in ("addon", "certs", "tests") for path in (ROOT / folder).rglob("*.py")]
    found = [(path, name) for path in files for name in imports(path) if name.startswith("mitmproxy")]
    assert [(path, name) for path, name in found if "._" in name] == []
    assert {path.parent for path, name in found if name == "mitmproxy.ctx"} == {ROOT / "addon" / "proxy"}


def test_no_name_in_addon_hides_a_module():
    """`mitmdump -s addon/script.py` puts that folder first on the path."""
    from importlib.metadata import packages_distributions

    names = {path.stem for path in (ROOT / "addon").iterdir()}
    assert names & {*sys.stdlib_module_names, *packages_distributions()} - {"__pycache__", "__init__"} == set()


def test_loading_the_addon_imports_nothing_heavy():
    code = "import sys; from tersewire.addon.proxy.addons import addons; addons(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"numpy", "onnxruntime", "tiktoken", "png", "mcp", "fastapi", "huggingface_hub"} == set()
