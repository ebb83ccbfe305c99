"""HTTPS without a proxy: the user's certificate, or one of our own for the local network."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from voicedev.environment import SetupError, private_file

LIFE = timedelta(days=820)  # iOS refuses more than 825


def checked(certificate: str | None, key: str | None) -> tuple[Path, Path]:
    if not (certificate and key):
        raise SetupError("Give both --cert and --key.")
    files = Path(certificate).expanduser().absolute(), Path(key).expanduser().absolute()
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(*files, password="")
    except OSError as error:
        raise SetupError(f"{certificate} and {key} are not a PEM certificate and its key: {error}") from error
    return files


def own(hosts: list[str]) -> tuple[Path, Path]:
    """Kept for as long as it covers these hosts, so that a phone has to accept it only once."""
    certificate, key = private_file("certificate.pem"), private_file("key.pem")
    names = {_name(host) for host in ("localhost", "127.0.0.1", *hosts) if host.isascii()}
    if certificate.read_bytes():
        current = x509.load_pem_x509_certificate(certificate.read_bytes())
        covered = set(current.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
        lasting = {name for name in names if ":" not in str(name.value)}  # IPv6 addresses change daily
        if lasting <= covered and current.not_valid_after_utc > datetime.now(UTC) + timedelta(days=30):
            return certificate, key
    secret, subject = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Voice Dev")]),
    )
    now = datetime.now(UTC)
    made = (
        x509.CertificateBuilder(
            subject, subject, secret.public_key(), x509.random_serial_number(), now - timedelta(days=1), now + LIFE
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(secret, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    key.write_bytes(secret.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    certificate.write_bytes(made.public_bytes(pem))
    return certificate, key


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return x509.DNSName(host)
