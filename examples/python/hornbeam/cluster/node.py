"""hornbeam-node: make this machine a node of a Ray cluster, until it is stopped.

It is `ray start` with usage reporting, cloud probes and the dashboard off. Without --ip it listens
on loopback alone. The head makes Ray's token, ~/.ray/auth_token, which every other node needs too.
If Ray fails on this node, or the head goes and comes back, Ray is started again.
"""

from __future__ import annotations

import argparse
import logging
import os
import secrets
import signal
import site
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from .. import _core
from .._core import Error
from .._extras import require
from .restarts import Restarts

PORT = 6379
LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 300
"""For a head that has not started yet, is restarting, or is cut off."""

_log = logging.getLogger("hornbeam")

# Ray has no setting for a second node on loopback: it refuses one, or moves it to the network.
_START_ON_LOOPBACK = """
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.resolve_ip_for_localhost = str
main()
"""


def split_address(address: str) -> tuple[str, int]:
    host, colon, port = address.partition(":")
    if not host or (colon and not (port.isdecimal() and int(port) < 65536)):
        raise Error(f"a Ray cluster's address is HOST or HOST:PORT, not {address!r}")
    return host, int(port or PORT)


def is_reachable(address: str, patience: float = 0) -> bool:
    deadline = time.monotonic() + patience
    while True:
        with suppress(OSError), socket.create_connection(split_address(address), timeout=5):
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.5)


def wait_for_head(
    address: str, patience: float, give_up: Callable[[], bool] = lambda: False
) -> bool:
    """False once `give_up`. Ray itself would go on trying for minutes, in silence."""
    deadline = time.monotonic() + patience
    if is_reachable(address):
        return True
    _log.warning("waiting up to %d s for Ray's head at %s", patience, address)
    while not is_reachable(address):
        if give_up():
            return False
        if time.monotonic() >= deadline:
            raise Error(f"no Ray cluster answers at {address}. Start one with hornbeam-node.")
        time.sleep(0.5)
    return True


def ray_variables(host: str) -> dict[str, str]:
    """They must be set before Ray is imported."""
    # Without the second, Ray still reports that its reporting is off.
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "nowhere"}
    # Games that are cut short are dealt again, so draining a node would only delay its restart.
    variables["RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S"] = "0"
    if host in (LOOPBACK, "localhost"):
        variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system: keep to loopback.
    return variables


def require_ray(host: str) -> None:
    os.environ.update(ray_variables(host))
    require("ray")


def _make_token() -> None:
    if os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_MODE") == "disabled":
        return
    path = Path(os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token")
    if path.exists() and path.stat().st_size > 0:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # In a private folder first, so that the token is never seen half written, nor by other users.
    with tempfile.TemporaryDirectory(dir=path.parent) as private:
        token = Path(private) / path.name
        _core.write_durably(token, secrets.token_hex(32).encode())
        token.chmod(0o600)
        token.replace(path)


def _private_home(folder: Path) -> dict[str, str]:
    """Ray's head asks cloud metadata services where it runs, even with usage reporting off, unless
    its home has this file."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    if (tokens := Path.home() / ".ray").exists():
        (folder / ".ray").symlink_to(tokens)
    return {"HOME": str(folder), "PYTHONUSERBASE": site.getuserbase()}


@contextmanager
def running_node(
    join: str | None = None,
    ip: str = LOOPBACK,
    port: int = PORT,
    cores: int | None = None,
    gpus: int | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Without `join`, the head."""
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        flags = [f"--node-ip-address={ip}", "--disable-usage-stats", "--block"]
        flags += [f"--num-cpus={_core.usable_cores() if cores is None else cores}"]
        flags += [f"--object-store-memory={100 << 20}"]  # Games and networks go by file.
        flags += [] if gpus is None else [f"--num-gpus={gpus}"]
        if join:
            flags += ["--address={}:{}".format(*split_address(join))]
        else:
            _make_token()
            flags += ["--head", f"--port={port}", "--include-dashboard=false"]
        ray = (
            ["-c", _START_ON_LOOPBACK] if join and ip == LOOPBACK else ["-m", "ray.scripts.scripts"]
        )
        process = subprocess.Popen(
            [sys.executable, *ray, "start", *flags],
            env=os.environ | ray_variables(ip) | _private_home(Path(folder)),
            stdout=subprocess.DEVNULL,
        )
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def _watch(process: subprocess.Popen[bytes], head: str | None) -> bool:
    """Returns when Ray ends on this node or the head is lost, and whether it was the head."""
    while process.poll() is None:
        time.sleep(2)
        if head and not is_reachable(head, patience=10):
            return True
    return head is not None and not is_reachable(head)


def serve(
    start: Callable[[], AbstractContextManager[subprocess.Popen[bytes]]],
    head: str | None,
    patience: float = PATIENCE_SECONDS,
    has_ended: Callable[[], bool] = lambda: False,
) -> None:
    """Keeps a node running; without `head`, the head itself.

    It returns only once the head is gone and `has_ended` says that this was meant.
    """
    restarts = Restarts()
    while True:
        if head and not wait_for_head(head, patience, give_up=has_ended):
            return
        with start() as process:
            head_is_lost = _watch(process, head)
        if not head_is_lost:
            restarts.after_failure(f"Ray ended on this node with status {process.returncode}")


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("hornbeam-node", description=__doc__, allow_abbrev=False)
    parser.add_argument("--join", metavar="ADDRESS", help="of the head; otherwise this is it")
    parser.add_argument("--ip", default=LOOPBACK, help="at which the other nodes reach this one")
    parser.add_argument("--port", type=int, default=PORT, help="of the head")
    parser.add_argument("--cores", type=int, metavar="N", help="for workers; by default all")
    parser.add_argument("--gpus", type=int, metavar="N", help="for workers; by default all")
    parser.add_argument(
        "--wait", type=float, default=PATIENCE_SECONDS, metavar="SECONDS", help="for the head"
    )
    arguments = vars(parser.parse_args(words))
    patience = arguments.pop("wait")
    logging.basicConfig(format="hornbeam-node: %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            require_ray(arguments["ip"])
            serve(lambda: running_node(**arguments), arguments["join"], patience)
    except (Error, OSError) as error:
        sys.exit(f"hornbeam-node: {error}")


if __name__ == "__main__":
    main()
