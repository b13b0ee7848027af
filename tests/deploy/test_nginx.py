"""The queue behind a real nginx with deploy/nginx.conf."""

import http.client
import ssl
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.programs import find_program, free_port, is_listening, require, running, server_folder, wait_for

CONFIG = """\
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    {site}
}}
"""


@pytest.fixture
def proxied(example, tls, start_service):
    program, port = require(find_program("nginx"), "nginx is not installed"), free_port()
    service = start_service(http={"url": f"https://127.0.0.1:{port}", "trusted_proxy": "127.0.0.1"})
    here = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        ":8080": f":{service.ports['http']}",
        "/etc/ssl/condorbot/fullchain.pem": tls.pem,
        "/etc/ssl/condorbot/privkey.pem": tls.pem,
    }

    def request(path, method="GET", **options):
        context = ssl.create_default_context(cafile=tls.ca_file)
        with closing(http.client.HTTPSConnection("127.0.0.1", port, context=context)) as connection:
            connection.request(method, path, **options)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    with server_folder("root") as folder:
        (folder / "nginx.conf").write_text(CONFIG.format(site=example("nginx.conf", here)))
        with running([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]):
            wait_for(lambda: is_listening(port), "nginx to start")
            yield service, request


def test_the_queue_is_served_over_tls_and_the_metrics_are_not(proxied):
    service, request = proxied
    assert service.sign_in_link.startswith("https://")
    page = request(urlsplit(service.sign_in_link).path)
    assert page.status == 303
    assert "Secure" in page.getheader("Set-Cookie")
    assert page.getheader("Strict-Transport-Security")
    assert request("/").getheader("Location").startswith("/sign-in")
    # Past nginx's default of 1 MB, it is the bot that answers.
    assert request("/", "POST", body=bytes(2_000_000)).status == 303
    assert [request(path).status for path in ("/metrics", "//metrics", "/readyz", "/healthz")] == [404] * 4
