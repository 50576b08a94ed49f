"""Tells one version of the source from another."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def source_digest(folders: Iterable[str], salt: str = "") -> str:
    """It is the same for a checkout with Windows' line ends."""
    addon, digest = Path(__file__).parent.parent, hashlib.sha256(salt.encode())
    for folder in folders:
        for path in sorted((addon / folder).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
