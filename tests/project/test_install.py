"""bin/install.py with the real pip and uv, against a company's index on loopback."""

import ssl
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
import trustme

from bin.install import UV
from tests.support.install import CHECKOUT

pytestmark = pytest.mark.real


def add_wheel(folder, name, version):
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(scope="module")
def uv_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uv")
    subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder, UV], check=True)
    return folder


@pytest.fixture
def index(tmp_path):
    """Serves tmp_path/index, with a certificate that only tmp_path/company.pem vouches for."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "company.pem")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def install(tmp_path):
    """Returns who installed each of the named packages, by name and version."""
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)

    def install(names, config, **variables):
        # Of all pip's files, this one outranks those of the machine.
        (venv / "pip.conf").write_text(config)
        env = {"HOME": str(tmp_path), "PIP_RETRIES": "0", "UV_HTTP_RETRIES": "0", **variables}
        subprocess.run([venv / "bin/python", CHECKOUT / "bin/install.py", *names], env=env)
        found = [file for name in names for file in venv.glob(f"lib/*/site-packages/{name}-*/INSTALLER")]
        return {file.parent.stem: file.read_text().strip() for file in found}

    return install


def test_uv_goes_by_pips_files_and_variables(install, index, uv_folder, tmp_path):
    add_wheel(tmp_path / "index/main/both", "both", "2.0")
    add_wheel(tmp_path / "index/extra/both", "both", "1.0")
    add_wheel(tmp_path / "index/extra/extra", "extra", "1.0")
    add_wheel(tmp_path / "links", "linked", "1.0")
    add_wheel(tmp_path / "links", "linked", "2.0")
    (tmp_path / "constraints.txt").write_text("linked<2\n")
    config = f"""
[global]
quiet = 1
index-url = {index}/outranked
extra-index-url = {index}/outranked
cert = {tmp_path}/company.pem
constraint = {tmp_path}/constraints.txt
[install]
index-url = {index}/main
find-links =
    {uv_folder}
    {tmp_path}/gone
    ~/links
"""

    installed = install(["both", "extra", "linked"], config, PIP_EXTRA_INDEX_URL=f"{index}/empty {index}/extra")

    assert installed == {"both-2.0": "uv", "extra-1.0": "uv", "linked-1.0": "uv"}


def test_an_index_that_pip_does_not_trust_is_not_trusted(install, index, uv_folder, tmp_path):
    add_wheel(tmp_path / "index/private", "private", "1.0")
    config = f"[install]\nindex-url = {index}\nextra-index-url = {index}\nfind-links = {uv_folder}\n"

    assert install(["private"], config) == {}
    assert install(["private"], config, PIP_TRUSTED_HOST="127.0.0.1") == {"private-1.0": "uv"}


def test_pip_does_it_where_the_index_has_no_uv(install, index, tmp_path):
    add_wheel(tmp_path / "index/private", "private", "1.0")
    config = f"[install]\nindex-url = {index}\nextra-index-url = {index}\nfind-links = {tmp_path}\n"

    assert install(["private"], config, PIP_CERT=str(tmp_path / "company.pem")) == {"private-1.0": "pip"}
