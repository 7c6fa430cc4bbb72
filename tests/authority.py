"""A private certificate authority, as an operator might make for Redis or an OpenID provider."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

_SIGNS_CERTIFICATES = x509.KeyUsage(*[False] * 5, True, *[False] * 3)


def private_authority(folder, address="127.0.0.1", has_key_usage=True):
    """Returns the file of a new authority, and the TLS context of a server that it has certified.

    By default, `openssl req -x509` makes an authority with no key usage.
    """
    own_key, server_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def certificate(subject, key, *extensions):
        issuer, name = (x509.Name.from_rfc4514_string(f"CN={one}") for one in ("Authority", subject))
        now = datetime.now(UTC)
        made = x509.CertificateBuilder(
            issuer, name, key.public_key(), x509.random_serial_number(), now, now + timedelta(days=1)
        )
        made = made.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        made = made.add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(own_key.public_key()), False
        )
        for extension in extensions:
            made = made.add_extension(extension, critical=True)
        return made.sign(own_key, SHA256()).public_bytes(Encoding.PEM)

    authority, server = folder / "authority.pem", folder / "server.pem"
    usage = [_SIGNS_CERTIFICATES] if has_key_usage else []
    authority.write_bytes(certificate("Authority", own_key, x509.BasicConstraints(True, None), *usage))
    server.write_bytes(
        certificate("Server", server_key, x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]))
        + server_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server)
    return authority, context
