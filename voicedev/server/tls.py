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
RENEW_WITHIN = timedelta(days=30)


def checked(certificate: str | None, key: str | None) -> tuple[Path, Path]:
    if not (certificate and key):
        raise SetupError("Give both --cert and --key.")
    certificate_file = Path(certificate).expanduser().absolute()
    key_file = Path(key).expanduser().absolute()
    try:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate_file, key_file, password="")
    except OSError as error:
        raise SetupError(f"{certificate} and {key} are not a PEM certificate and its key: {error}") from error
    return certificate_file, key_file


def own(hosts: list[str]) -> tuple[Path, Path]:
    """Kept for as long as it covers these hosts, so that a phone has to accept it only once."""
    certificate_file = private_file("certificate.pem")
    key_file = private_file("key.pem")
    names = {_name(host) for host in ("localhost", "127.0.0.1", *hosts) if host.isascii()}
    if not _still_serves(certificate_file.read_bytes(), names):
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = _self_signed(key, names)
        pem = serialization.Encoding.PEM
        key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        key_file.write_bytes(key_pem)
        certificate_file.write_bytes(certificate.public_bytes(pem))
    return certificate_file, key_file


def _still_serves(pem: bytes, names: set[x509.GeneralName]) -> bool:
    if not pem:
        return False
    certificate = x509.load_pem_x509_certificate(pem)
    covered = set(certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
    lasting = {name for name in names if ":" not in str(name.value)}  # IPv6 addresses change daily
    return lasting <= covered and certificate.not_valid_after_utc > datetime.now(UTC) + RENEW_WITHIN


def _self_signed(key: ec.EllipticCurvePrivateKey, names: set[x509.GeneralName]) -> x509.Certificate:
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Voice Dev")])
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .issuer_name(subject)
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return x509.DNSName(host)
