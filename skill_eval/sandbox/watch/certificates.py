"""A throw-away certificate authority, which only the sandbox trusts."""

from __future__ import annotations

import re
import ssl
import subprocess
import threading
from pathlib import Path

from skill_eval.errors import SkillEvalError

_INSIDE = "/etc/ssl/local-ca.pem"
_SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
_VARIABLES = (
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
)
_MOST_HOSTS = 200


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._certificate, self._key = folder / "ca.pem", folder / "ca.key"
        self._contexts: dict[str, ssl.SSLContext] = {}
        self._lock = threading.Lock()
        (folder / "empty.cnf").write_text("[req]\ndistinguished_name = name\n[name]\n", encoding="utf-8")
        usage = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]
        self._issue(self._certificate, self._key, "Local CA", usage, [])
        self._certificate.chmod(0o644)
        self.env = dict.fromkeys(_VARIABLES, _INSIDE)
        self.files = {_INSIDE: self._certificate}
        if _SYSTEM_BUNDLE.is_file() and not _SYSTEM_BUNDLE.is_symlink():
            self.files[str(_SYSTEM_BUNDLE)] = self._certificate

    def context_for(self, host: str) -> ssl.SSLContext:
        with self._lock:
            if not re.fullmatch(r"[a-z0-9_.-]{1,253}", host) or len(self._contexts) >= _MOST_HOSTS:
                host = host if host in self._contexts else "unnamed.invalid"
            if host not in self._contexts:
                certificate, key = self._folder / "host.pem", self._folder / "host.key"
                kind = "IP" if re.fullmatch(r"\d+\.\d+\.\d+\.\d+", host) else "DNS"
                signer = ["-CA", str(self._certificate), "-CAkey", str(self._key)]
                self._issue(certificate, key, "server", [f"subjectAltName={kind}:{host}"], signer)
                context = self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(certificate, key)
                context.num_tickets = 0  # a client that left them unread would reset the connection
            return self._contexts[host]

    def _issue(
        self, certificate: Path, key: Path, name: str, extensions: list[str], signer: list[str]
    ) -> None:
        command = ["openssl", "req", "-x509", "-config", str(self._folder / "empty.cnf")]
        command += ["-days", "2", "-nodes"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN={name}", *signer]
        command += ["-keyout", str(key), "-out", str(certificate)]
        for extension in (*extensions, "subjectKeyIdentifier=hash", "authorityKeyIdentifier=keyid"):
            command += ["-addext", extension]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode:
            said = done.stderr.strip().partition("\n")[0]
            raise SkillEvalError(
                f"openssl cannot make a certificate: {said}", "Install OpenSSL 3.0 or later."
            )
