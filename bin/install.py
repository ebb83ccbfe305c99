"""`pip install ARGUMENTS` for the Python that runs this, done by uv with pip's configuration."""

import ast
import math
import os
import subprocess
import sys
from pathlib import Path

UV = "uv>=0.13,<0.14"
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
# The newest releases of these have no wheel for some Macs, and building them takes Rust or FFmpeg.
NEVER_BUILT = ("autobahn", "av", "cryptography", "text2num")
# pip's option: the variables that mean the same to uv.
SAME = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_INDEX"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "constraint": ["UV_CONSTRAINT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}


def install(arguments: list[str]) -> int:
    print("Fetching the installer, uv", flush=True)
    if subprocess.call([*PIP, "install", "--quiet", UV]) == 0 and install_with_uv(arguments) == 0:
        return 0
    # pip has ways of reaching an index, such as a keyring, that are not passed on.
    print("uv did not manage it. Trying pip, which takes a few minutes", flush=True)
    return subprocess.call([*PIP, "install", "--prefer-binary", *arguments])


def install_with_uv(arguments: list[str]) -> int:
    options = pip_options()
    command = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable]
    command += [f"--only-binary={name}" for name in NEVER_BUILT]
    if options.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    # The addresses go in the environment, where `ps` does not show a password.
    env = os.environ | sources(options) | certificates(options)
    return subprocess.call([*command, *arguments], env=env)


def pip_options() -> dict[str, str]:
    """What `pip install` would go by, from its files and the PIP_ variables."""
    # PIP_QUIET would silence the list.
    env = os.environ | {"PIP_QUIET": "0"}
    listed = {}
    for line in subprocess.check_output([*PIP, "config", "list"], env=env, text=True).splitlines():
        name, _, value = line.partition("=")
        if value.startswith(("'", '"')):
            listed[name] = ast.literal_eval(value).strip()
    options = {}
    for section in ("global.", "install.", ":env:."):
        for name, value in listed.items():
            if name.startswith(section) and value:
                options[name.removeprefix(section)] = value
    return options


def sources(options: dict[str, str]) -> dict[str, str]:
    # Like pip, take the best version that any index has. uv would stop at the first index that has one.
    env = {"UV_INDEX_STRATEGY": "unsafe-best-match"}
    for option in SAME.keys() & options.keys():
        env |= dict.fromkeys(SAME[option], options[option].replace("\n", " "))
    # pip passes over a folder that is not there, and uv would stop.
    places = [os.path.expanduser(place) for place in options.get("find-links", "").split()]  # noqa: PTH111
    links = [place for place in places if "://" in place or Path(place).exists()]
    if links:
        env["UV_FIND_LINKS"] = ",".join(links)
    timeout = options.get("timeout") or options.get("default-timeout")
    if timeout:
        env["UV_HTTP_TIMEOUT"] = str(math.ceil(float(timeout)))
    return env


def certificates(options: dict[str, str]) -> dict[str, str]:
    env = {"UV_SYSTEM_CERTS": "1"}  # pip trusts the system's too
    trusted = options.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if trusted:
        path = Path(trusted).expanduser()
        env["SSL_CERT_DIR" if path.is_dir() else "SSL_CERT_FILE"] = str(path)
    if "client-cert" in options:
        env["SSL_CLIENT_CERT"] = str(Path(options["client-cert"]).expanduser())
    return env


if __name__ == "__main__":
    try:
        sys.exit(install(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
