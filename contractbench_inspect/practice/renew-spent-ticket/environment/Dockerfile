FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir fastapi uvicorn && mkdir -p /root/logs /root/output
WORKDIR /app
COPY . .
ENV PYTHONPATH=/app
CMD ["uvicorn", "server:app", "--host", "0.0.0.0", "--port", "8080"]
