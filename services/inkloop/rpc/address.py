"""How a client finds its server: through the environment, or the data folder of `inkloop up`."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from inkloop.core.errors import BadInput, NotSignedIn, Unavailable

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
ANNOUNCEMENT = "server.json"


@dataclass(frozen=True)
class Server:
    url: str
    token: str = field(repr=False)
    workspace: str = ""

    @property
    def target(self) -> str:
        """The same address, as gRPC spells it."""
        address = urlsplit(self.url)
        return address.netloc if address.port else f"{address.netloc}:{443 if self.secure else 80}"

    @property
    def secure(self) -> bool:
        return self.url.startswith("https:")

    @property
    def is_near(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK_NAMES

    def announce(self, data: Path) -> Path:
        write_private(data / ANNOUNCEMENT, json.dumps({"url": self.url, "token": self.token}))
        return data / ANNOUNCEMENT


def data_folder() -> Path:
    if chosen := os.environ.get("INKLOOP_DATA"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("inkloop", appauthor=False)


def find_server() -> Server:
    url, token, workspace = (os.environ.get(f"INKLOOP_{name}", "").strip() for name in ("SERVER", "TOKEN", "WORKSPACE"))
    try:
        local = json.loads((data_folder() / ANNOUNCEMENT).read_text())
    except (OSError, ValueError):
        local = {}
    if not url and not local:
        raise Unavailable(f"No inkloop is running on {data_folder()}. Run `inkloop up`, or set INKLOOP_SERVER.")
    url = _origin(url) if url else local["url"]
    if not token and url != local.get("url"):  # the local token goes to no other server
        raise NotSignedIn("INKLOOP_SERVER is set, and INKLOOP_TOKEN is not. Set it to a token of that server.")
    return Server(url, token or local["token"], workspace)


def _origin(url: str) -> str:
    try:
        address = urlsplit(url if "://" in url else f"http://{url}")
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return f"{address.scheme}://{address.netloc}"
    except ValueError:
        pass
    raise BadInput("INKLOOP_SERVER looks like http://HOST:PORT or https://HOST. Correct it.")


def write_private(file: Path, text: str) -> None:
    unfinished = file.with_suffix(".new")
    unfinished.touch(mode=0o600)
    unfinished.write_text(text)
    unfinished.replace(file)
