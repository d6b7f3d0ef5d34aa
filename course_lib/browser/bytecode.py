"""Adds bytecode to the runtime's archives, so that a browser need not compile them on every page.

Bytecode belongs to one version of Python, so this file is run by Pyodide itself, under Node.js.
"""

import importlib
import importlib.util
import py_compile
import site
import sys
import tempfile
import zipfile
from pathlib import Path

#: With what these import, nearly all that a check loads. Any other module is compiled on use.
_LOADED = ("numpy.random", "dataclasses", "difflib", "html", "json", "pkgutil", "symtable")


def _compiled(name: str, source: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        given, made = Path(scratch, "given.py"), Path(scratch, "made.pyc")
        given.write_bytes(source)
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(given), str(made), name, doraise=True, invalidation_mode=unchecked)
        return made.read_bytes()


def _main() -> None:
    packages = site.getsitepackages()[0]
    with zipfile.ZipFile("/served/numpy.zip") as archive:
        archive.extractall(packages)
    for name in _LOADED:
        importlib.import_module(name)
    loaded = sorted({str(getattr(module, "__file__", "")) for module in sys.modules.values()})
    library = next(path for path in sys.path if path.endswith(".zip"))
    for file, root in (("python_stdlib.zip", library), ("numpy.zip", packages)):
        with zipfile.ZipFile(f"/served/{file}", "a") as archive:
            for path in loaded:
                if path.startswith(root) and path.endswith(".py"):
                    name = path.removeprefix(f"{root}/")
                    # The library is imported from its archive, and NumPy from unpacked files.
                    place = (
                        f"{name}c" if root == library else importlib.util.cache_from_source(name)
                    )
                    code = _compiled(path, archive.read(name))
                    archive.writestr(zipfile.ZipInfo(place), code, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    _main()
