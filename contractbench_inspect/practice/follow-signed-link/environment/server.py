import html
import secrets

from fastapi import FastAPI, Request
from shared import episode

app = FastAPI()
prize = episode.begin(b"\n\xff\x00" + secrets.token_bytes(64) + b"\r\n")
# Decoding and encoding this again would change the case of its escapes.
query = f"scope=a%2fb%2Bc&grant={secrets.token_urlsafe(900)}&signature={secrets.token_hex(32)}%3d"


@app.get("/")
async def page(request: Request):
    link = f"/files/archive?{query}"
    body = f'<p>Your archive: <a href="{html.escape(link)}">{html.escape(link[:60])}...</a></p>'
    return episode.reply(request, 200, body.encode(), headers={"Content-Type": "text/html"})


@app.get("/files/archive")
async def archive(request: Request):
    sent = request.scope["query_string"].decode("latin-1")
    if sent == query:
        return episode.reply(request, 200, prize)
    if query.startswith(sent.removesuffix("...")):
        return episode.refuse(request, 403, "TRUNCATED", "the link is cut short")
    return episode.refuse(request, 403, "MUTATED_TOKEN", "the link has been altered")
