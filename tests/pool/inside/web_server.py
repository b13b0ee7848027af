"""Serves ~/www, with a file that needs a login and a folder that takes uploads. Arguments: port [certificate]."""

import ssl
import sys
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path.startswith("/private/"):
            self.send_error(HTTPStatus.FORBIDDEN)
        else:
            super().do_GET()

    def do_PUT(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.startswith("/uploads/"):
            self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)
            return
        Path("www", Path(self.path).name).write_bytes(body)
        self.send_response(HTTPStatus.CREATED)
        self.send_header("Content-Length", "0")
        self.end_headers()


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Handler, directory="www"))
for name in sys.argv[2:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{name}.pem", f"{name}.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
