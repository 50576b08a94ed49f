"""Opens and saves USD files. A failure is a ValueError that names its cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pxr import Sdf, Tf, Usd, UsdUtils

from . import SUFFIXES


def require_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"filepath must end in {', '.join(SUFFIXES)}, but is {path.name!r}")


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    try:
        try:
            yield
        except Tf.ErrorException as error:  # Its text may quote bytes that are not UTF-8.
            cause = " ".join(str(getattr(error.args[0], "commentary", error)).split())
            raise ValueError(f"{what}: {cause}") from None
    except OSError as error:
        raise ValueError(f"{what}: {error.strerror}") from None
    except UnicodeError:
        raise ValueError(f"{what}: it has text that is not UTF-8") from None


def open_stage(path: Path) -> Usd.Stage:
    require_suffix(path)
    with path.open("rb") as file:  # USD would not say why it cannot.
        if not file.read(1):
            raise ValueError(f"Cannot read {path.name!r}: the file is empty")
    # USD shares a layer that a script holds open, even if its file has since been replaced.
    if (held := Sdf.Layer.Find(str(path))) and not held.dirty:
        held.Reload(force=True)
    return Usd.Stage.Open(str(path))


def save_layer(layer: Sdf.Layer, path: Path) -> None:
    """The file is replaced only once the new one is whole."""
    target = path.resolve()
    with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        whole = Path(folder, f"scene{path.suffix.lower()}")
        if whole.suffix == ".usdz":
            inner = str(whole.with_suffix(".usdc"))
            is_written = layer.Export(inner) and UsdUtils.CreateNewUsdzPackage(inner, str(whole))
        else:
            is_written = layer.Export(str(whole))
        if not is_written:
            raise ValueError(f"Cannot write {path.name!r}: USD could not save it")
        whole.replace(target)
