"""A host's git service, Pages and downloads, on loopback."""

import base64
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

# Both of these tokens are for team/project.git alone.
READ_TOKEN = "reads-the-project"
WRITE_TOKEN = "writes-the-project"
# This token reads every repository of the team.
TEAM_TOKEN = "reads-the-team"


class Handler(SimpleHTTPRequestHandler):
    """Serves the bare repositories under team/ to those who have a token, and other files to anyone."""

    def do_GET(self) -> None:
        if self.path.startswith("/team/"):
            self.do_POST()
        else:
            super().do_GET()

    def do_POST(self) -> None:
        body = self.read_body()
        credentials = self.headers.get("Authorization", "").partition(" ")[2]
        token = base64.b64decode(credentials).decode().partition(":")[2]
        is_own = self.path.startswith("/team/project")
        if "git-receive-pack" in self.path:
            allowed = [WRITE_TOKEN] if is_own else []
        else:
            allowed = [READ_TOKEN, WRITE_TOKEN, TEAM_TOKEN] if is_own else [TEAM_TOKEN]
        if not token:
            self.answer(401, ['WWW-Authenticate: Basic realm="git"'], b"")
        elif token not in allowed:
            self.answer(403, [], b"")
        else:
            self.ask_git(body)

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def ask_git(self, body: bytes) -> None:
        url = urlsplit(self.path)
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env=variables, capture_output=True, check=False
        )
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        headers = head.decode().splitlines()
        status = next((int(line.split()[1]) for line in headers if line.startswith("Status:")), 200)
        self.answer(status, headers, content)

    def answer(self, status: int, headers: list[str], content: bytes) -> None:
        self.send_response(status)
        for header in headers:
            self.send_header(*header.split(": ", 1))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """The jobs' own logs say what was refused."""


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the server's URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
