# The server on PostgreSQL, reachable from this machine only. docs/install.md has the steps.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: govlint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["state:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, govlint]
      interval: 2s
      retries: 30

  govlint:
    build: .
    restart: unless-stopped
    command: [serve, --listen, "0.0.0.0:8765", --public-url, "http://localhost:8765"]
    environment:
      GOVLINT_DATABASE: postgres://govlint@postgres/govlint
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["${GOVLINT_PROJECT:-./examples/shop}:/project:ro"]
    ports: ["127.0.0.1:8765:8765"]
    depends_on:
      postgres: {condition: service_healthy}

volumes:
  state:
