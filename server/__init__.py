"""What a LangGraph server loads, and the OpenAI-compatible endpoint."""
