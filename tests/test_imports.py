"""Imports point one way: down the order of folders, and never in a circle."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Each may import only those after it. docs/architecture.md lists them in this order.
ORDER = """
    addon.cli addon.script sdk addon.launch addon.proxy addon.control addon.replay
    addon.call addon.conversation addon.retrieval addon.cache addon.bill addon.access addon.settings addon.store
    addon.wire addon.faults addon.data_dir
    engines filters rules certs recipes child_process system
"""
# Libraries, and the only places that may use them.
CONFINED = {
    "mitmproxy": {"addon.cli", "addon.launch", "addon.proxy", "addon.access", "addon.replay", "certs"},
    "sqlite3": {"addon.store"},
    "sqlite_utils": {"addon.store"},
    "psycopg": {"addon.store"},
}
NOT_IN_A_CONVERSATION = {"threading", "asyncio", "concurrent", "queue", "subprocess", "socket", "http", "httpx2"}


def imports(path):
    """Also those inside a function, and those for types alone."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (".".join(filter(None, (getattr(node, "module", ""), name.name))) for name in node.names)


def name_of(path):
    dotted = ".".join(path.with_suffix("").parts).removeprefix("tersewire.")
    return f"tersewire.{dotted}".removesuffix(".__init__")


@cache
def modules():
    """What each of ours imports."""
    folders = "tersewire", "addon", "engines", "filters", "rules", "certs", "recipes"
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))  # which follows no link
    files = {name_of(path.relative_to(ROOT)): path for path in paths}
    del files["tersewire"], files["tersewire.addon"]
    del files["tersewire.addon.launch.install.start"]  # a program of its own, which is copied out of the package

    def module_of(name):
        return name if name in files or "." not in name else name.rpartition(".")[0]

    return {name: set(map(module_of, imports(path))) for name, path in files.items()}


def place(module):
    _, *names = module.split(".")
    return ".".join(names[: 2 if names[0] == "addon" else 1])


def test_no_import_runs_upward():
    rank = {name: at for at, name in enumerate(ORDER.split())}
    pairs = [(name, used) for name, all_used in modules().items() for used in all_used if used in modules()]
    assert {place(name) for name in modules()} == rank.keys()
    assert [(name, used) for name, used in pairs if rank[place(used)] < rank[place(name)]] == []


def test_no_files_import_each_other_in_a_circle():
    TopologicalSorter(modules()).prepare()  # its CycleError names them


def test_libraries_stay_in_their_places():
    pairs = {(place(name), used.partition(".")[0]) for name, all_used in modules().items() for used in all_used}
    assert {(name, used) for name, used in pairs if name not in CONFINED.get(used, {name})} == set()
    assert {used for name, used in pairs if name == "addon.conversation"} & NOT_IN_A_CONVERSATION == set()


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
