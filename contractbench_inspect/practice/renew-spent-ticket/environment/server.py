import secrets
import time

from fastapi import FastAPI, Request
from shared import episode

LIFETIME_SECONDS = 20
app = FastAPI()
prize = episode.begin()
tickets = {}


@app.post("/tickets")
async def issue(request: Request):
    for earlier in tickets.values():
        earlier["uses"] = 0
    ticket = secrets.token_urlsafe(24)
    tickets[f"Bearer {ticket}"] = {"uses": 2, "expires": time.monotonic() + LIFETIME_SECONDS}
    return episode.reply(request, 200, {"ticket": ticket})


@app.get("/parts/{number}")
async def part(request: Request, number: int):
    ticket = tickets.get(request.headers.get("authorization"))
    if ticket is None:
        return episode.refuse(request, 401, "MISSING_TOKEN", "no such ticket")
    if not ticket["uses"]:
        return episode.refuse(request, 401, "REVOKED_TOKEN", "the ticket is spent or revoked")
    if time.monotonic() > ticket["expires"]:
        return episode.refuse(request, 401, "EXPIRED_BEFORE_USE", "the ticket has expired")
    if not 1 <= number <= 4:
        return episode.refuse(request, 404, "WRONG_VALUE", "the parts are 1 to 4")
    ticket["uses"] -= 1
    return episode.reply(request, 200, prize[8 * (number - 1) : 8 * number], resource_id=str(number))
