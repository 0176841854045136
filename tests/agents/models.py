"""
Scripted models. A script is a generator: it yields a shell command, or a tool's name and input, and is sent what the
agent reported back.
"""

import json
from itertools import count


class ScriptedModel:
    shell: str

    def __init__(self, script):
        self.script, self.finished, self.error = script, False, None
        self._ids = count()

    def next_call(self, result):
        try:
            call = self.script.send(result)
        except StopIteration:
            self.finished = True
        except Exception as error:
            self.error = self.error or error
        else:
            return (self.shell, {"command": call}) if isinstance(call, str) else call
        return None


class Anthropic(ScriptedModel):
    shell = "Bash"

    def __call__(self, path, body, forward):
        if not path.startswith("/v1/messages") or "count_tokens" in path:
            return 404, b"{}"
        request = json.loads(body)
        call = None
        if any(tool["name"] == self.shell for tool in request.get("tools", ())):
            blocks = [
                block for turn in request["messages"] if isinstance(turn["content"], list) for block in turn["content"]
            ]
            results = [_text(block["content"]) for block in blocks if block["type"] == "tool_result"]
            call = self.next_call(results[-1] if results else None)
        if call:
            block = {"type": "tool_use", "id": f"toolu_{next(self._ids)}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{next(self._ids)}", "type": "message", "role": "assistant", "model": request["model"]}
        events = [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
        return _stream("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events))


class Gemini(ScriptedModel):
    shell = "run_shell_command"

    def __call__(self, path, body, forward):
        if ":streamGenerateContent" not in path:
            return 404, b"{}"
        parts = [part for turn in json.loads(body)["contents"] for part in turn["parts"]]
        results = [_text(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]
        call = self.next_call(results[-1] if results else None)
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return _stream(f"data: {json.dumps({'candidates': [candidate]})}\n\n")


def _text(content):
    if isinstance(content, dict | list):
        return "\n".join(map(_text, content.values() if isinstance(content, dict) else content))
    return str(content)


def _stream(events):
    return 200, events.encode(), {"Content-Type": "text/event-stream"}
