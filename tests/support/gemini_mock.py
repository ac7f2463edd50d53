"""A loopback server for Gemini's generateContent, used like `OpenAIMock`."""

from .mock_server import MockServer, Response

KEY = "gemini-mock-0123456789abcdef"


def candidate(*parts, finish_reason="STOP", tokens=(10, 5), thoughts=0):
    """A reply of these parts, each a text or a part as the API writes it."""
    content = {
        "role": "model",
        "parts": [{"text": part} if isinstance(part, str) else part for part in parts],
    }
    usage = {
        "promptTokenCount": tokens[0],
        "candidatesTokenCount": tokens[1],
        "thoughtsTokenCount": thoughts,
        "totalTokenCount": sum(tokens) + thoughts,
    }
    return Response(
        {"candidates": [{"content": content, "finishReason": finish_reason}], "usageMetadata": usage}
    )


def error(code, status, message="The mock failed.", details=()):
    return Response({"error": {"code": code, "status": status, "message": message, "details": details}}, code)


class GeminiMock(MockServer):
    def respond(self, text):
        return candidate(text)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def env(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GOOGLE_API_KEY": KEY}
