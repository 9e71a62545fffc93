"""A model that asks for some shell commands in turn, in each of the four APIs."""

import json
from typing import Any

Json = dict[str, Any]


def stream(*events: Json, end: str = "") -> tuple[bytes, str]:
    def line(event: Json) -> str:
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return ("".join(map(line, events)) + end).encode(), "text/event-stream"


class Model:
    def __init__(self, commands: list[str]) -> None:
        self.commands, self.received = commands, ""

    def answer(self, path: str, body: bytes) -> tuple[bytes, str]:
        text = body.decode()
        self.received += text
        request = json.loads(text)
        offered = json.dumps(request.get("tools", []))
        shells = ("Bash", "bash", "exec_command", "run_shell_command")
        tool = next((it for it in shells if f'"name": "{it}"' in offered), None)
        call = None
        if tool and self.commands:
            command = self.commands.pop(0)
            arguments = {"command": command, "description": "Next step"}
            call = (
                f"call_{len(self.received)}",
                tool,
                {"cmd": command} if "exec" in tool else arguments,
            )
        if "/messages" in path:
            return messages(call)
        if "/responses" in path:
            return responses(call)
        return chat(call) if "/chat" in path else gemini(call, "stream" in path)


Call = tuple[str, str, Json] | None


def messages(call: Call) -> tuple[bytes, str]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{call and call[0]}", "type": "message", "role": "assistant", "model": "m"}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[1], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return stream(
        {"type": "message_start", "message": start | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    )


def responses(call: Call) -> tuple[bytes, str]:
    content = [{"type": "output_text", "text": "Done."}]
    item: Json = {"type": "message", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": call[0], "name": call[1]}
        item["arguments"] = json.dumps(call[2])
    return stream(
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    )


def chat(call: Call) -> tuple[bytes, str]:
    delta: Json = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        calls = [{"index": 0, "id": call[0], "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return stream(chunk | {"choices": [choice]}, end="data: [DONE]\n\n")


def gemini(call: Call, is_stream: bool) -> tuple[bytes, str]:
    part: Json = {"functionCall": {"name": call[1], "args": call[2]}} if call else {"text": "Done."}
    whole = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]
    }
    return stream(whole) if is_stream else (json.dumps(whole).encode(), "application/json")
