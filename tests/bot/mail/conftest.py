import ssl
from types import SimpleNamespace

import pytest
import trustme


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """An authority of the tests' own, and its certificate for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("tls")
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(server)
    return SimpleNamespace(ca_file=folder / "ca.pem", pem=folder / "server.pem", server=server)
