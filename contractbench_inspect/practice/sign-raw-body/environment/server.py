import hmac
import secrets

from fastapi import FastAPI, Request
from shared import episode

app = FastAPI()
prize = episode.begin()
key = secrets.token_hex(16)
# Parsing it, or keeping it in a shell variable, loses the spacing and the last newlines.
message = f'{{"total":  1.50,\r\n\t"note": "caf\u00e9", "id": "{secrets.token_hex(8)}"}}\n\n'.encode()


@app.get("/message")
async def deliver(request: Request):
    return episode.reply(request, 200, message, headers={"X-Signing-Key": key})


@app.post("/acknowledge")
async def acknowledge(request: Request):
    if "x-signature" not in request.headers:
        return episode.refuse(request, 400, "MISSING_CONSTRAINT", "there is no X-Signature header")
    if request.headers["x-signature"] != hmac.new(key.encode(), message, "sha256").hexdigest():
        return episode.refuse(request, 403, "SIGNATURE_MISMATCH", "that is not the signature of the body")
    return episode.reply(request, 200, prize)
