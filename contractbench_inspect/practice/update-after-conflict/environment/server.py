import secrets

from fastapi import FastAPI, Request
from shared import episode

app = FastAPI()
prize = episode.begin()
versions = []


def store(value):
    versions.append((f'"{secrets.token_urlsafe(12)}"', value))


store(secrets.randbelow(10**6))


@app.get("/counter")
async def read(request: Request):
    etag, value = versions[-1]
    if len(versions) == 1:  # A rival writes just after the first read.
        store(value + 2 + secrets.randbelow(1000))
    return episode.reply(request, 200, str(value).encode(), headers={"ETag": etag})


@app.put("/counter")
async def write(request: Request):
    body = await request.body()
    sent, (etag, value) = request.headers.get("if-match"), versions[-1]
    if sent not in dict(versions):
        return episode.refuse(request, 400, "MUTATED_TOKEN", "If-Match is not an ETag that was issued")
    if sent != etag:
        return episode.refuse(request, 412, "VERSION_CONFLICT", "the counter has changed")
    if body.strip() != str(value + 1).encode():
        return episode.refuse(request, 422, "WRONG_VALUE", "that is not the current value plus 1")
    store(value + 1)
    return episode.reply(request, 200, prize)
