"""How each model API frames a reply. A reply has either `text`, or `name` and `arguments`."""

import json
import uuid

FRESH, CACHED, OUTPUT = 100, 40, 10


def _is_call(reply):
    return hasattr(reply, "arguments")


def _openai_error(refusal):
    return {
        "error": {"message": refusal.message, "type": refusal.kind, "code": refusal.kind, **refusal.extra}
    }


class Anthropic:
    events_before_cut = 3

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def tool_results(self, body):
        contents = [message["content"] for message in body["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block for block in blocks if block["type"] == "tool_result"]

    def error(self, refusal):
        return {"type": "error", "error": {"type": refusal.kind, "message": refusal.message}}

    def whole(self, body, reply):
        if _is_call(reply):
            block = {"type": "tool_use", "id": reply.id, "name": reply.name, "input": reply.arguments}
        else:
            block = {"type": "text", "text": reply.text}
        return {
            "id": f"msg_{uuid.uuid4().hex[:12]}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [block],
            "stop_reason": "tool_use" if _is_call(reply) else "end_turn",
            "usage": {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": OUTPUT},
        }

    def stream(self, body, reply):
        message = self.whole(body, reply)
        if _is_call(reply):
            empty = message["content"][0] | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        else:
            empty, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
        begun = message | {
            "content": [],
            "stop_reason": None,
            "usage": message["usage"] | {"output_tokens": 1},
        }
        ended = {"delta": {"stop_reason": message["stop_reason"]}, "usage": {"output_tokens": OUTPUT}}
        return [
            {"type": "message_start", "message": begun},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", **ended},
            {"type": "message_stop"},
        ]


class Responses:
    events_before_cut = 3
    error = staticmethod(_openai_error)

    def tools(self, body):
        added = [item["tools"] for item in body["input"] if item.get("type") == "additional_tools"]
        declared = [tool for tools in [body.get("tools") or [], *added] for tool in tools]
        return [tool.get("name", tool["type"]) for group in declared for tool in group.get("tools", [group])]

    def tool_results(self, body):
        return [item for item in body["input"] if item.get("type", "").endswith("call_output")]

    def stream(self, body, reply):
        if _is_call(reply):
            arguments = json.dumps(reply.arguments)
            item = {"type": "function_call", "call_id": reply.id, "name": reply.name, "arguments": arguments}
            if "." in reply.name:
                item["namespace"], item["name"] = reply.name.split(".")
            if isinstance(reply.arguments, str):
                item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.name}
                item["input"] = reply.arguments
            begun = []
        else:
            content = [{"type": "output_text", "text": reply.text}]
            item = {"type": "message", "role": "assistant", "id": "msg_1", "content": content}
            begun = [
                {"type": "response.output_item.added", "item": item | {"content": []}},
                {"type": "response.output_text.delta", "delta": reply.text},
            ]
        usage = {
            "input_tokens": FRESH + CACHED,
            "input_tokens_details": {"cached_tokens": CACHED},
            "output_tokens": OUTPUT,
            "total_tokens": FRESH + CACHED + OUTPUT,
        }
        return [
            {"type": "response.created", "response": {"id": "resp_1"}},
            *begun,
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}},
        ]


class ChatCompletions:
    events_before_cut = 1
    error = staticmethod(_openai_error)

    def tools(self, body):
        return [tool["function"]["name"] for tool in body.get("tools") or []]

    def tool_results(self, body):
        return [message for message in body["messages"] if message["role"] == "tool"]

    def whole(self, body, reply):
        message = {"role": "assistant", "content": getattr(reply, "text", None)}
        if _is_call(reply):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            message["tool_calls"] = [{"index": 0, "id": reply.id, "type": "function", "function": function}]
        finish = "tool_calls" if _is_call(reply) else getattr(reply, "finish_reason", "stop")
        return {
            "id": "chat_1",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": FRESH + CACHED,
                "prompt_tokens_details": {"cached_tokens": CACHED},
                "completion_tokens": OUTPUT,
                "total_tokens": FRESH + CACHED + OUTPUT,
            },
        }

    def stream(self, body, reply):
        chunk = self.whole(body, reply) | {"object": "chat.completion.chunk"}
        [choice] = chunk["choices"]
        return [
            chunk | {"choices": [{"index": 0, "delta": choice["message"]}], "usage": None},
            chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
            "[DONE]",
        ]


class Gemini:
    events_before_cut = 1

    def tools(self, body):
        return [
            tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])
        ]

    def tool_results(self, body):
        return [
            part for content in body["contents"] for part in content["parts"] if "functionResponse" in part
        ]

    def error(self, refusal):
        return {
            "error": {
                "code": refusal.status,
                "message": refusal.message,
                "status": refusal.kind,
                **refusal.extra,
            }
        }

    def whole(self, body, reply):
        call = _is_call(reply) and {"functionCall": {"name": reply.name, "args": reply.arguments}}
        content = {"role": "model", "parts": [call or {"text": reply.text}]}
        return {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": FRESH + CACHED,
                "cachedContentTokenCount": CACHED,
                "candidatesTokenCount": OUTPUT,
                "totalTokenCount": FRESH + CACHED + OUTPUT,
            },
        }

    def stream(self, body, reply):
        whole = self.whole(body, reply)
        return [
            {"candidates": [{"content": whole["candidates"][0]["content"]}]},
            whole
            | {
                "candidates": [
                    {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
                ]
            },
        ]


_APIS = {
    "/messages": Anthropic(),
    "/responses": Responses(),
    "/chat/completions": ChatCompletions(),
    "generatecontent": Gemini(),
}


def api_of(path):
    endpoint = path.partition("?")[0].lower()
    return next((api for ending, api in _APIS.items() if endpoint.endswith(ending)), None)
