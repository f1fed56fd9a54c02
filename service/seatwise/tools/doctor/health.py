"""Asks the daemon on this machine how it is. Light, since a health check runs it often."""

import json
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from seatwise.config.outputs import HttpConfig

TIMEOUT_S = 5


def take_pulse(http: HttpConfig) -> dict[str, str]:
    """What /healthz says, or the status `unreachable`."""
    host, port = http.listen.local.host, http.listen.port
    connection = HTTPConnection(host, port, TIMEOUT_S)
    if http.certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # nothing secret passes
        connection = HTTPSConnection(host, port, timeout=TIMEOUT_S, context=context)
    try:
        with closing(connection):
            connection.request("GET", "/healthz")
            return {"status": "unreachable"} | dict(json.loads(connection.getresponse().read(4096)))
    except OSError, HTTPException, ValueError, TypeError:
        return {"status": "unreachable"}
