"""A connection to the user's Ray, or a private local one that stays on loopback."""

import logging
import os
import secrets
import signal
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from relex.errors import RelexError

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    "RAY_TRAIN_METRICS_ENABLED": "0",
}


@contextmanager
def ray_session(address: str | None, cpus: int) -> Iterator[str]:
    """Connect to Ray for the block, and lend a scratch folder. A local Ray ends with the block."""
    address = address or os.environ.get("RAY_ADDRESS")
    os.environ.update(_QUIET)
    if not address:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps every server on loopback
        os.environ["RAY_AUTH_MODE"] = "token"
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    import ray

    earlier, on_sigterm = (
        set(psutil.Process().children(recursive=True)),
        signal.getsignal(signal.SIGTERM),
    )
    # Ray's sockets lie in this folder, and a socket's path must be short.
    with tempfile.TemporaryDirectory(
        prefix="relex-", dir="/tmp", ignore_cleanup_errors=True
    ) as folder:
        try:
            if address:
                _connect(address)
            else:
                _start_local(cpus, folder)
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray has replaced it.
            yield folder
        finally:
            started = set(psutil.Process().children(recursive=True)) - earlier
            ray.shutdown()
            for process in started:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def _connect(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise RelexError(f"Could not connect to Ray at {address}: {error}") from error


def _start_local(cpus: int, folder: str) -> None:
    import ray

    # Without this file in its HOME, Ray asks three clouds' metadata services where it is running.
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    home = os.environ.get("HOME") or str(Path.home())
    # Packages that were installed with `pip --user` must still be found.
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    os.environ["HOME"] = folder
    try:
        ray.init(
            "local",
            num_cpus=cpus,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"env_vars": {"HOME": home}},
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
        )
    finally:
        os.environ["HOME"] = home
