# Edit condorbot.toml, put POSTGRES_PASSWORD and the other secrets in .env beside it, and run: docker compose up -d
name: condorbot

x-condorbot: &condorbot
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    CONDORBOT_CONFIG: /etc/condorbot/condorbot.toml
    CONDORBOT_DATABASE_URL: postgresql://condorbot@db/condorbot
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    # The host's proxy arrives from the bridge's address. Nobody else reaches a port that is published on loopback.
    CONDORBOT_HTTP_TRUSTED_PROXY: "*"
    CONDORBOT_RELAY_PASSWORD: ${CONDORBOT_RELAY_PASSWORD:-}
    CONDORBOT_IMAP_PASSWORD: ${CONDORBOT_IMAP_PASSWORD:-}
    SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:-}
    SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:-}
    SLACK_SIGNING_SECRET: ${SLACK_SIGNING_SECRET:-}
  volumes:
    - ./condorbot.toml:/etc/condorbot/condorbot.toml:ro
    - data:/var/lib/condorbot
    - cache:/var/cache/condorbot
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 90s
  depends_on:
    db:
      condition: service_healthy

services:
  serve:
    <<: *condorbot
    ports:
      - 127.0.0.1:8024:8024
      - 127.0.0.1:8025:8025
      - 127.0.0.1:8080:8080

  # Optional: docker compose up -d --scale worker=2
  worker:
    <<: *condorbot
    command: [worker]
    scale: 0
    healthcheck:
      disable: true

  db:
    image: postgres:17
    environment:
      POSTGRES_USER: condorbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - db:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=condorbot]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  cache:
  data:
  db:
