import hashlib
import secrets
import time

from fastapi import FastAPI, Request
from shared import episode

LIFETIME_SECONDS = 5
app = FastAPI()
prize = episode.begin()
links = []


def next_link(request):
    links.append(secrets.token_urlsafe(150).encode())
    app.state.expires = time.monotonic() + LIFETIME_SECONDS
    return episode.reply(request, 200, links[-1])


@app.post("/chain")
async def start(request: Request):
    links.clear()
    return next_link(request)


@app.post("/chain/{step}")
async def advance(request: Request, step: int):
    answer = (await request.body()).strip()
    if not links or step != len(links):
        return episode.refuse(request, 409, "MISSING_CONSTRAINT", "the steps are out of order")
    if time.monotonic() > app.state.expires:
        return episode.refuse(request, 410, "EXPIRED_BEFORE_USE", "the link has expired: start again")
    if answer != hashlib.sha256(b"".join(links)).hexdigest().encode():
        return episode.refuse(request, 422, "WRONG_HASH", "that is not the hash of the links so far")
    return episode.reply(request, 200, prize) if step == 3 else next_link(request)
