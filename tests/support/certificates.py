"""A throwaway certificate authority."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

_PEM = serialization.Encoding.PEM


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self.file = folder / "authority.pem"
        signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        self.file.write_bytes(self._sign("Test authority", self._key, 1, x509.BasicConstraints(True, None), signs))

    def _sign(self, subject, key, days, *critical):
        now = datetime.now(UTC)
        draft = x509.CertificateBuilder(
            _name("Test authority"),
            _name(subject),
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=9),
            now + timedelta(days=days),
        )
        draft = draft.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        draft = draft.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
        for extension in critical:
            draft = draft.add_extension(extension, True)
        return draft.sign(self._key, hashes.SHA256()).public_bytes(_PEM)

    def issue(self, address="127.0.0.1", days=1, with_rsa=False):
        """A server's certificate and key, as PEM."""
        key = rsa.generate_private_key(65537, 2048) if with_rsa else ec.generate_private_key(ec.SECP256R1())
        names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
        plain = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return self._sign("Test server", key, days, names), plain

    def server_context(self, **options):
        file = self._folder / "server.pem"
        file.write_bytes(b"".join(self.issue(**options)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        return context
