"""A loopback server for Anthropic's Messages API, used like `OpenAIMock`."""

from .mock_server import MockServer, Response

KEY = "anthropic-mock-0123456789abcdef"


def message(text, *, stop_reason="end_turn", **usage):
    return Response(
        {
            "id": "mock",
            "type": "message",
            "role": "assistant",
            "model": "mock",
            "content": [{"type": "text", "text": text}],
            "stop_reason": stop_reason,
            "usage": {"input_tokens": 10, "output_tokens": 5, **usage},
        }
    )


def error(status, kind, text, headers=None):
    return Response({"type": "error", "error": {"type": kind, "message": text}}, status, headers or {})


class AnthropicMock(MockServer):
    def respond(self, text):
        return message(text)

    @property
    def env(self):
        return {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}", "ANTHROPIC_API_KEY": KEY}
