"""The other providers' wire formats, for `ScriptedServer(reply, wire=AnthropicWire())`."""

import json
import struct
import zlib

from nbagents.agent.tokens import count_tokens
from scripted_server import OpenAIWire, event, halves


class _Wire:
    prefix = ""
    content_type = "text/event-stream"

    def input_tokens(self, request):
        return count_tokens(json.dumps(request.body, ensure_ascii=False))


class AnthropicWire(_Wire):
    model = "anthropic/claude-sonnet-5-5"

    def error(self, fault):
        return {"type": "error", "error": {"type": fault.code or "api_error", "message": fault.message}}

    def stream(self, reply, tokens_in, tokens_out):
        def thinking(signature):
            thought = {"type": "thinking_delta", "thinking": reply.thinking}
            signed = {"type": "signature_delta", "signature": signature}
            return [({"type": "thinking", "thinking": ""}, [thought, signed])] if signature else []

        blocks = thinking(reply.signature)
        if reply.text:
            deltas = [{"type": "text_delta", "text": part} for part in halves(reply.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for made in reply.calls:
            blocks += thinking(made.signature)
            deltas = [{"type": "input_json_delta", "partial_json": part} for part in halves(made.arguments)]
            blocks.append(({"type": "tool_use", "id": made.id, "name": made.name, "input": {}}, deltas))
        usage = {
            "input_tokens": tokens_in - reply.cached - reply.cache_written,
            "cache_read_input_tokens": reply.cached,
            "cache_creation_input_tokens": reply.cache_written,
            "output_tokens": 1,
        }
        message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
        content = [_named("message_start", message=message)]
        for index, (block, deltas) in enumerate(blocks):
            content.append(_named("content_block_start", index=index, content_block=block))
            content += [_named("content_block_delta", index=index, delta=delta) for delta in deltas]
            content.append(_named("content_block_stop", index=index))
        reason = _reason(reply, "end_turn", "tool_use", "max_tokens", "refusal")
        ending = _named("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": tokens_out})
        return content, [ending, _named("message_stop")]


class BedrockWire(_Wire):
    model = "bedrock/us.anthropic.claude-sonnet-5-5"
    content_type = "application/vnd.amazon.eventstream"

    def error(self, fault):
        return {"message": fault.message}

    def stream(self, reply, tokens_in, tokens_out):
        def thinking(signature):
            parts = [{"text": reply.thinking}, {"signature": signature}]
            return [(None, [{"reasoningContent": part} for part in parts])] if signature else []

        blocks = thinking(reply.signature)
        if reply.text:
            blocks.append((None, [{"text": part} for part in halves(reply.text)]))
        for made in reply.calls:
            blocks += thinking(made.signature)
            start = {"toolUse": {"toolUseId": made.id, "name": made.name}}
            blocks.append((start, [{"toolUse": {"input": part}} for part in halves(made.arguments)]))
        content = [_frame("messageStart", role="assistant")]
        for index, (start, deltas) in enumerate(blocks):
            if start:
                content.append(_frame("contentBlockStart", contentBlockIndex=index, start=start))
            content += [_frame("contentBlockDelta", contentBlockIndex=index, delta=delta) for delta in deltas]
            content.append(_frame("contentBlockStop", contentBlockIndex=index))
        usage = {
            "inputTokens": tokens_in - reply.cached - reply.cache_written,
            "cacheReadInputTokens": reply.cached,
            "cacheWriteInputTokens": reply.cache_written,
            "outputTokens": tokens_out,
            "totalTokens": tokens_in + tokens_out,
        }
        reason = _reason(reply, "end_turn", "tool_use", "max_tokens", "content_filtered")
        return content, [
            _frame("messageStop", stopReason=reason),
            _frame("metadata", usage=usage, metrics={}),
        ]


class GeminiWire(_Wire):
    model = "gemini/gemini-3.8-flash"

    def error(self, fault):
        return {"error": {"code": fault.status, "message": fault.message, "status": fault.code or "UNKNOWN"}}

    def stream(self, reply, tokens_in, tokens_out):
        def candidate(part, **more):
            return {"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0, **more}]}

        signed = {"thoughtSignature": reply.signature} if reply.signature else {}
        parts = [{"text": part} for part in halves(reply.text)]
        parts += [
            {"functionCall": {"name": c.name, "args": json.loads(c.arguments)}, **signed} for c in reply.calls
        ]
        usage = {
            "promptTokenCount": tokens_in,
            "cachedContentTokenCount": reply.cached,
            "candidatesTokenCount": tokens_out,
            "totalTokenCount": tokens_in + tokens_out,
        }
        ending = candidate({"text": ""}, finishReason=_reason(reply, "STOP", "STOP", "MAX_TOKENS", "SAFETY"))
        return [event(candidate(part)) for part in parts], [event({**ending, "usageMetadata": usage})]


class OllamaWire(_Wire):
    model = "ollama_chat/llama3.2"
    content_type = "application/x-ndjson"

    def error(self, fault):
        return {"error": fault.message}

    def stream(self, reply, tokens_in, tokens_out):
        def line(message, done=False, **more):
            message = {"role": "assistant", "content": "", **message}
            return (
                json.dumps({"model": "llama3.2", "message": message, "done": done, **more}).encode() + b"\n"
            )

        content = [line({"content": part}) for part in halves(reply.text)]
        for made in reply.calls:
            function = {"name": made.name, "arguments": json.loads(made.arguments)}
            content.append(line({"tool_calls": [{"function": function}]}))
        reason = _reason(reply, "stop", "stop", "length", "stop")
        return content, [
            line({}, True, done_reason=reason, prompt_eval_count=tokens_in, eval_count=tokens_out)
        ]


class ResponsesWire(_Wire):
    """OpenAI's Responses API."""

    model = "openai/responses/gpt-6.2-sol"
    prefix = "/v1"
    error = OpenAIWire.error

    def error_events(self, fault):
        error = {"code": fault.code, "message": fault.message}
        failed = {"id": "resp_1", "object": "response", "created_at": 1, "status": "failed", "output": []}
        return [
            _named("error", error={**error, "type": "invalid_request_error", "param": None}),
            _named("response.failed", response={**failed, "error": error}),
        ]

    def stream(self, reply, tokens_in, tokens_out):
        def reasoning(signature):
            item = {"type": "reasoning", "id": f"rs_{signature}", "summary": []}
            return [(item, [], {"encrypted_content": signature})] if signature else []

        items = reasoning(reply.signature)  # Each as it opens, its deltas, and what it has when done.
        if reply.text:
            item = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
            deltas = [("output_text", part) for part in halves(reply.text)]
            text = {"type": "output_text", "text": reply.text, "annotations": []}
            items.append((item, deltas, {"content": [text], "status": "completed"}))
        for made in reply.calls:
            items += reasoning(made.signature)
            item = {
                "type": "function_call",
                "id": f"fc_{made.id}",
                "call_id": f"{made.id}x",
                "name": made.name,
            }
            deltas = [("function_call_arguments", part) for part in halves(made.arguments)]
            items.append(({**item, "arguments": ""}, deltas, {"arguments": made.arguments}))
        head = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-6.2-sol", "output": []}
        content = [_named("response.created", response={**head, "status": "in_progress"})]
        for index, (item, deltas, done) in enumerate(items):
            place = {"output_index": index, "item_id": item["id"], "content_index": 0}
            content.append(_named("response.output_item.added", output_index=index, item=item))
            content += [_named(f"response.{kind}.delta", delta=part, **place) for kind, part in deltas]
            content.append(_named("response.output_item.done", output_index=index, item=item | done))
        usage = {
            "input_tokens": tokens_in,
            "input_tokens_details": {"cached_tokens": reply.cached},
            "output_tokens": tokens_out,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens_in + tokens_out,
        }
        reason = _reason(reply, None, None, "max_output_tokens", "content_filter")
        status = "incomplete" if reason else "completed"
        whole = {**head, "status": status, "output": [item | done for item, _, done in items], "usage": usage}
        whole["incomplete_details"] = reason and {"reason": reason}
        return content, [_named(f"response.{status}", response=whole)]


class AzureWire(ResponsesWire):
    """litellm itself sends this model's tools to the Responses API."""

    model = "azure/gpt-6.2-sol"
    prefix = ""


class OpenRouterWire(OpenAIWire):
    """Chat, with thoughts in `reasoning_details`: text in pieces, and a signature for each call."""

    model = "openrouter/google/gemini-3.8-flash"

    def error(self, fault):
        told = {"raw": fault.message, "provider_name": "Google AI Studio"}
        return {"error": {"message": "Provider returned error", "code": fault.status, "metadata": told}}

    def stream(self, reply, tokens_in, tokens_out):
        content, closing = super().stream(reply, tokens_in, tokens_out)
        head = {"id": "scripted", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

        def detail(**fields):
            delta = {"role": "assistant", "content": "", "reasoning_details": [{"index": 0, **fields}]}
            return event({**head, "choices": [{"index": 0, "delta": delta}]})

        thoughts = [detail(type="reasoning.text", text=part) for part in halves(reply.thinking)]
        if reply.signature:
            thoughts.append(detail(type="reasoning.text", signature=reply.signature))
        signed = [made for made in reply.calls if made.signature]
        content += [detail(type="reasoning.encrypted", id=made.id, data=made.signature) for made in signed]
        return [*thoughts, *content], closing


WIRES = {
    "openai": OpenAIWire(),
    "responses": ResponsesWire(),
    "azure": AzureWire(),
    "anthropic": AnthropicWire(),
    "bedrock": BedrockWire(),
    "gemini": GeminiWire(),
    "ollama": OllamaWire(),
}


def _named(kind, **data):
    return f"event: {kind}\n".encode() + event({"type": kind, **data})


def _reason(reply, ended, called, cut_off, refused):
    return {"length": cut_off, "content_filter": refused}.get(reply.finish, called if reply.calls else ended)


def _frame(kind, **payload):
    """One message of AWS's binary event stream."""
    fields = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name.encode(), 7, len(value), value.encode())
        for name, value in fields.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))
