"""Finding the learner that a command line names. No file that is read ever names code."""

import importlib
import importlib.util
import sys
import zlib
from pathlib import Path
from types import ModuleType

from sools.core.learners import Factory, named


def load(spec: str) -> Factory:
    """A learner's name, `file.py:Name` or `module:Name`."""
    source, colon, name = spec.rpartition(":")
    if not colon:
        return named(spec)
    factory: Factory | None = getattr(_module(source), name, None)
    if not callable(factory):
        raise ValueError(f"{source!r} has no class or function {name!r}")
    return factory


def file_of(spec: str) -> str:
    """The file that holds a user's learner, or "" for one of ours."""
    source = spec.rpartition(":")[0]
    return (source and _module(source).__file__) or ""


def _module(source: str) -> ModuleType:
    try:
        return _run(Path(source)) if source.endswith(".py") else _import(source)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {source!r}: {type(error).__name__}: {error}") from None


def _import(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))  # last, so that it hides no installed module
    return importlib.import_module(name)


def _run(path: Path) -> ModuleType:
    path = path.resolve()
    name = f"sools_user_{zlib.crc32(bytes(path) + path.read_bytes()):x}"
    if name not in sys.modules:
        sys.path.append(str(path.parent))  # for the file's own imports
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)  # dataclasses look it up there
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
