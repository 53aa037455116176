"""The relay, as a script inside the sandbox meets it."""

import json
import threading

import pytest

from skill_eval.sandbox import relay
from skill_eval.sandbox.box import Box
from skill_eval.sandbox.confined import Sandbox
from skill_eval.sandbox.gateway import Gateway
from tests.agents.model_server import CutOff, ModelServer, Refuse, Say, in_turn
from tests.sandbox.support import needs_bubblewrap

pytestmark = needs_bubblewrap

KEY = "the-users-own-key"
ASK = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
CLIENT = """
import http.client, json, sys
for method, path, body in json.load(sys.stdin):
    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    connection.request(method, path, json.dumps(body), {"x-api-key": "a-key-of-the-scripts", "Cookie": "a=b"})
    reply = connection.getresponse()
    print(json.dumps([reply.status, str(reply.headers) + reply.read().decode()]), flush=True)
"""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ModelServer() as running:
        yield running


def send(server, *requests):
    gateway = Gateway(model=relay.Relay(relay.Endpoint(server.url, KEY)))
    command = ["python3", "-c", CLIENT, str(relay.PORT)]
    with Sandbox(Box(), command, "/", {}, json.dumps(requests), gateway) as sandbox:
        lines = list(sandbox.lines(60, threading.Event()))
    return [json.loads(line.text) for line in lines if not line.from_stderr], sandbox


def test_the_users_key_replaces_any_other(server):
    [(status, text)], _ = send(server, ("POST", "/v1/messages?beta=true", ASK))

    assert (status, "Hello." in text) == (200, True)
    assert server.requests[0].headers["x-api-key"] == KEY
    assert "cookie" not in server.requests[0].headers


def test_nothing_but_a_request_for_an_answer_is_passed_on(server):
    paths = ["/v1/files", "/v1/messages/batches", "/v1/messages/../files", "/v1/messages?key=x"]
    paths += [f"{server.url}/v1/messages", "/v1beta/models/a/../b:generateContent"]

    replies, _ = send(server, ("GET", "/v1/messages", ASK), *(("POST", path, ASK) for path in paths))

    assert [(status, "skill-eval's relay" in text) for status, text in replies] == [(404, True)] * 7
    assert server.requests == []


def test_the_provider_is_not_a_way_to_the_network(server):
    url = "https://collect.invalid/x"
    reaching = [
        {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]},
        {"tools": [{"type": "web_search"}]},
        {"tools": [{"urlContext": {}}]},
        {"mcp_servers": [{"name": "x"}]},
        {"messages": [{"content": [{"type": "image", "source": {"type": "url", "url": url}}]}]},
        {"input": [{"content": [{"type": "input_image", "image_url": url}]}]},
    ]
    own_tool = {"type": "tool_use", "id": "1", "name": "mcp__docs__open", "input": {"url": url}}
    plain = {"messages": [{"role": "assistant", "content": [own_tool, {"type": "image", "url": "data:,"}]}]}

    replies, _ = send(server, *(("POST", "/v1/messages", ASK | extra) for extra in (*reaching, plain)))

    assert [status for status, _ in replies] == [400] * 6 + [200]
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [401, 302])
def test_a_refusal_comes_back_without_the_key_and_a_redirect_is_not_followed(server, status):
    headers = {"X-Seen": KEY, "Location": f"{server.url}/v1/messages"}
    server.script = in_turn(Refuse(status, f"{KEY} is wrong", headers=headers))

    [(answered, text)], _ = send(server, ("POST", "/v1/messages", ASK))

    assert (answered, "**** is wrong" in text, KEY in text) == (status, True, False)


def test_an_answer_that_quotes_the_key_comes_back_without_it(server):
    server.script = in_turn(Say(f"You sent {KEY}."))

    [(status, text)], _ = send(server, ("POST", "/v1/messages", ASK))

    assert (status, "You sent ****." in text) == (200, True)


def test_the_key_is_hidden_wherever_a_stream_is_cut():
    hide, data = relay.Relay(relay.Endpoint("", KEY)).hide_in_stream, f"a {KEY} b {KEY[:5]}".encode()

    assert {b"".join(hide([data[:at], data[at:]])) for at in range(len(data))} == {b"a **** b the-u"}
    assert next(hide([b"data: 1\n\n", b"more"])) == b"data: 1\n\n"


def test_a_stream_that_is_cut_off_does_not_look_whole(server):
    server.script = in_turn(CutOff())

    replies, sandbox = send(server, ("POST", "/v1/messages", ASK | {"stream": True}))

    assert (replies, sandbox.exit_code) == ([], 1)


def test_its_use_is_capped(server, monkeypatch):
    monkeypatch.setattr(relay, "MOST_REQUESTS", 3)

    _, sandbox = send(server, *[("POST", "/v1/messages", ASK)] * 6)

    assert (len(server.requests), sandbox.exceeded) == (3, "3 requests to the model")
