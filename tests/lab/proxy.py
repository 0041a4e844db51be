"""A company's way out: Squid, at an address that machines reach without a route to the internet."""

import socket
import subprocess
from pathlib import Path

from lab import places
from lab.steps import poll

PORT = 3128
SETTINGS = f"""http_port {places.PROXY}:{PORT}
http_access allow all
cache deny all
logformat requests %>a %rm %ru %>Hs
access_log stdio:/dev/stdout requests
cache_log /dev/null
pid_filename none
pinger_enable off
netdb_filename none
visible_hostname proxy
"""


def start(folder: Path) -> None:
    """It ends with the lab's namespaces."""
    settings, log = folder / "proxy.conf", folder / "proxy.log"
    settings.write_text(SETTINGS)
    with log.open("a") as output:
        log.chmod(0o666)  # Squid gives up root before it opens its log
        script = 'mount -t tmpfs tmpfs /dev/shm && exec squid -N -f "$0"'
        subprocess.Popen(["unshare", "--mount", "sh", "-c", script, settings], stdout=output, stderr=output)

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((places.PROXY, PORT)) == 0

    poll("the proxy listens", listens, 30)


def requests(folder: Path, client: str) -> list[str]:
    return [line for line in (folder / "proxy.log").read_text().splitlines() if line.startswith(f"{client} ")]
