FROM python:3.12-slim

# The native sandbox needs libseccomp.
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source,rw pip install --no-cache-dir /source -r /source/deploy/requirements.txt

WORKDIR /app
COPY langgraph.json .
COPY server/graphs.py server/
RUN useradd --create-home ripieno
USER ripieno

HEALTHCHECK --interval=10s --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:2026/ready')"]
CMD ["uvicorn", "aegra_api.main:app", "--host", "0.0.0.0", "--port", "2026"]
