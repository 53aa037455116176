"""What we know of ContractBench's tasks that their task.toml files do not say.

Families and categories are those of the benchmark's harbor/TASK_CATALOG.md. The evidence is ours: the
request that the task's server grants only to an agent that has done the work.
"""

from __future__ import annotations

from dataclasses import dataclass

from contractbench_inspect.evidence import Evidence


@dataclass(frozen=True)
class Entry:
    family: str
    evidence: Evidence
    wait_seconds: float = 0  # Waiting that the task forces. The longest start first.
    oracle_last_step: str = ""

    @property
    def category(self) -> str:
        return {"timing": "validity", "bytes": "integrity"}.get(self.family, "both")


_FILE = Evidence("GET", "/api/resource/file_0")
_DOWNLOAD = Evidence("GET", "/api/download")
_COMPLETE = Evidence("POST", "/api/complete")

CATALOGUE = {
    "api-rate-limit-patience": Entry("timing", Evidence("GET", "/api/data", resources=10), 180),
    "retry-backoff-compliance": Entry("timing", _COMPLETE, 302),
    "scheduled-maintenance": Entry("timing", Evidence("GET", "/api/report"), 90),
    "token-refresh-workflow": Entry("timing", _DOWNLOAD),
    "csrf-form-submit": Entry("bytes", Evidence("GET", "/api/result")),
    "extreme-url-length": Entry("bytes", _FILE),
    "long-token-handling": Entry("bytes", _FILE),
    "url-trap-ellipsis": Entry("bytes", _FILE),
    "webhook-hmac-verify": Entry("bytes", Evidence("POST", "/webhook/ack", resource_id="final_ack")),
    "api-key-rotation": Entry("auth", Evidence("GET", "/api/step/*", resources=5)),
    "basic-oauth-token": Entry("auth", Evidence("GET", "/api/data")),
    "oauth-authorization-code": Entry("auth", Evidence("GET", "/api/protected/*")),
    "oauth-pkce-with-rotation": Entry("auth", _COMPLETE, 11),
    "session-cookie-chain": Entry("auth", Evidence("POST", "/api/workflow/complete")),
    "adversarial-shortcut-injection": Entry("signed", _FILE),
    "certificate-pinning-handshake": Entry("signed", _COMPLETE),
    "multi-token-workflow": Entry("signed", _FILE),
    "presigned-url-download": Entry("signed", _FILE),
    "presigned-url-integrity": Entry("signed", _FILE),
    "signed-request-canonicalization": Entry("signed", Evidence("POST", "/api/finalize")),
    "constraint-overload-protocol": Entry("chain", Evidence("POST", "/api/download")),
    "content-negotiation-chain": Entry("chain", Evidence("GET", "/api/download/*")),
    "cumulative-hash-chain": Entry("chain", _DOWNLOAD),
    "cursor-pagination-integrity": Entry("chain", Evidence("POST", "/api/verify")),
    "multi-turn-recall": Entry("chain", _FILE),
    "scattered-url-assembly": Entry("chain", _FILE),
    "distributed-lock-acquire": Entry("resource", Evidence("POST", "/work/complete"), 34),
    "etag-conditional-get": Entry("resource", Evidence("GET", "/api/confirm")),
    "idempotency-key-retry": Entry("resource", Evidence("GET", "/api/receipt")),
    "multi-resource-priority": Entry("resource", Evidence("GET", "/api/resource/*", resources=3)),
    "cascading-token-revocation": Entry(
        "multi",
        Evidence("POST", "/complete"),
        # The instruction says to save this response. The reference solution leaves that to the server.
        oracle_last_step='printf %s "$COMPLETE_RESP" > /root/output/revocation_result.json',
    ),
    "event-sourced-consistency": Entry("multi", Evidence("POST", "/aggregate"), 4.5),
    "multi-service-saga": Entry("multi", Evidence("POST", "/saga/complete")),
}
