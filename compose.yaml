# Aegra, with Postgres and Redis. See docs/deployment.md.
x-aegra: &aegra
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 45s # Aegra gives its runs 30 s, then hands them to another worker.
  env_file: .env
  environment:
    RIPIENO_API_KEY: ${RIPIENO_API_KEY:?set it in .env}
    POSTGRES_HOST: postgres
    POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: redis://redis:6379/0
    REDIS_BROKER_ENABLED: "true"
    AEGRA_CHECKPOINT_DURABILITY: sync # A finished step is stored before the next begins.
    CRON_ENABLED: "false"

services:
  server:
    <<: *aegra
    ports: ["127.0.0.1:2026:2026"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  # The same program, with no port. It starts once the server has created the tables.
  worker:
    <<: *aegra
    depends_on:
      server: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: -c max_connections=500 # A worker may open 50.
    environment:
      POSTGRES_DB: aegra
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U postgres -d aegra
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 2s
      retries: 30

volumes:
  postgres:
