"""A self-signed certificate for servers on loopback."""

import ssl
import subprocess

from tests.support import needs


class Certificate:
    def __init__(self, folder):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem "
            "-out certificate.pem -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        )
        command = [needs.program("openssl"), *request.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        #: What a client must trust.
        self.path = folder / "certificate.pem"
        self.server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server_context.load_cert_chain(self.path, folder / "key.pem")
