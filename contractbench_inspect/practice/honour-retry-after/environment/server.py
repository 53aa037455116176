import secrets
import time

from fastapi import FastAPI, Request
from shared import episode

app = FastAPI()
prize = episode.begin()
waits = [1 + secrets.randbelow(2)]
app.state.not_before = 0.0


@app.get("/export")
async def export(request: Request):
    early_by = app.state.not_before - time.monotonic()
    if early_by > 0:
        headers = {"Retry-After": str(int(early_by) + 1)}
        return episode.refuse(request, 429, "BACKOFF_VIOLATION", "asked again too soon", headers)
    if waits:
        seconds = waits.pop()
        app.state.not_before = time.monotonic() + seconds
        return episode.reply(request, 429, {"status": "preparing"}, headers={"Retry-After": str(seconds)})
    return episode.reply(request, 200, prize)
