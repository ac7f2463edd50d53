"""Compositional chain of thought: first a scene graph of the image, then the answer."""

from .method import Method

CCOT = Method(
    name="ccot",
    summary="describe the scene first; for questions about objects in an image and how they relate",
    preparation=(
        "Do not answer yet. Write a scene graph of the image in JSON, limited to what bears on the question: "
        'its "objects", their "attributes", and the "relations" between them.'
    ),
    instruction="Now answer the question from the image and your scene graph.",
    needs_image=True,
)
