"""The per-user cache of parser models and word vectors, and fetching from conda-forge."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from .errors import RelexError


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's folder of this name. If it is missing, one process runs `fill` for it."""
    folder = Path(os.environ.get("RELEX_CACHE") or user_cache_path("relex")).absolute() / name
    if folder.is_dir():
        return folder
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as parent:
        if not folder.is_dir():
            draft = Path(parent, "draft")
            draft.mkdir()
            fill(draft)
            draft.rename(folder)
    return folder


def fetch_package(name: str, version: str, folder: Path, channel: str = "conda-forge") -> None:
    """Unpack the newest fitting build of a package, and check it against the channel's digest."""
    from rattler import Client, Gateway, Subdir
    from rattler.package_streaming import download_and_extract

    async def fetch() -> None:
        subdirs = [Subdir("noarch"), Subdir.current()]
        found = await Gateway().query([channel], subdirs, [f"{name} {version}"], recursive=False)
        builds = [build for subdir in found for build in subdir]
        if not builds:
            raise RelexError(f"{channel} has no {name} {version}")
        build = max(builds, key=lambda build: (build.version, build.build_number))
        sha256, _ = await download_and_extract(Client(), build.url, folder)
        if sha256 != build.sha256:
            raise RelexError("the download does not have the SHA-256 that the channel lists")

    try:
        # In a thread, because the caller's own may already run an event loop, as notebooks do.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, fetch()).result()
    except Exception as error:  # Rattler's errors share no narrower base.
        raise RelexError(f"Could not fetch {name}: {error}.") from error
