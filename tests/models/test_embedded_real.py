"""The published models, downloaded and converted as on a user's first run."""

import base64
import io

import openai
import pytest
from PIL import Image, ImageDraw, ImageFont

from ripieno.models.embedded import launch, start_embedded

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


@pytest.fixture
def model(request):
    key, endpoint = start_embedded(request.param)
    with openai.OpenAI(api_key=key, base_url=endpoint, max_retries=0) as client:
        yield lambda content: client.chat.completions.create(
            model="local", messages=[{"role": "user", "content": content}], temperature=0, max_tokens=60
        ).choices[0]
    if request.param != "local":  # Other tests hold a client of the default model.
        launch._running.pop(request.param).process.communicate(timeout=30)


def about(image, question):
    png = io.BytesIO()
    image.save(png, "PNG")
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": question}]


@pytest.mark.parametrize("model", ["local", "local:HuggingFaceTB/SmolLM2-360M-Instruct"], indirect=True)
def test_a_text_model_answers_and_stops(model):
    choice = model("What is the capital of France?")
    assert "Paris" in choice.message.content
    assert choice.finish_reason == "stop"


@pytest.mark.parametrize("model", ["local:HuggingFaceTB/SmolVLM-256M-Instruct"], indirect=True)
def test_the_vision_model_sees_colours_and_reads(model):
    disc, sign = Image.new("RGB", (400, 300), "white"), Image.new("RGB", (900, 600), "white")
    ImageDraw.Draw(disc).ellipse((100, 50, 300, 250), fill="red")
    ImageDraw.Draw(sign).text((100, 200), "HELLO 472", fill="black", font=ImageFont.load_default(130))
    assert "red" in model(about(disc, "What colour is the circle?")).message.content.lower()
    choice = model(about(sign, "What does the text say?"))
    assert "472" in choice.message.content
    assert choice.finish_reason == "stop"
