# Before the first `docker compose up`, put two passwords in .env and make a key:
#   docker compose run --rm server keys create me --role admin
# docs/deployment.md has the steps.
name: fallax

x-image: &image
  build: { context: .., dockerfile: docker/Dockerfile, target: cpu }
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-machine: &machine
  <<: *image
  environment:
    FALLAX_DATABASE_URL: postgresql://fallax:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres:5432/fallax
    FALLAX_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
    FALLAX_LOG: ${FALLAX_LOG:-json}
  env_file: [{ path: server.env, required: false }]
  networks: [default, storage]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  stop_grace_period: 1m

x-bot: &bot
  <<: *image
  environment:
    FALLAX_URL: http://server:8377
  depends_on:
    server: { condition: service_healthy }
  # The image's check is for a server.
  healthcheck: { disable: true }

services:
  server:
    <<: *machine
    command: [serve, --host, 0.0.0.0, --no-worker]
    # Docker opens published ports past the host's firewall, so the default is loopback.
    ports: ["${LISTEN_ADDRESS:-127.0.0.1}:${LISTEN_PORT:-8377}:8377"]

  worker:
    <<: *machine
    command: [worker]
    # The image's check is for a server. A worker that falls silent loses its job to another.
    healthcheck: { disable: true }
    deploy:
      replicas: ${WORKERS:-1}

  postgres:
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: fallax
      POSTGRES_DB: fallax
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck:
      # Over TCP, since the server that sets up a new database answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, fallax]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7.2-bookworm
    # Nothing in it needs saving: the server refills the queue from the database.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    networks: [storage]
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
    restart: unless-stopped

  discord:
    <<: *bot
    profiles: [discord]
    command: [bot, discord]
    env_file: [{ path: discord.env, required: false }]
    # Discord resets the token of a bot that connects 1,000 times in a day.
    restart: on-failure:5

  slack:
    <<: *bot
    profiles: [slack]
    command: [bot, slack]
    env_file: [{ path: slack.env, required: false }]

networks:
  storage:
    internal: true

volumes:
  database:
