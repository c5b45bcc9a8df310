# A cluster on one Docker host. docs/deployment.md says how to make .env, secrets/ and models/.
name: visavis

x-ray: &ray
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?put it in deploy/.env}
  VISAVIS_RAY_ADDRESS: head:6379

x-node: &node
  image: visavis:0.1.0
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  shm_size: 256m
  ulimits: { core: 0 }
  networks: [inside]

services:
  head:
    <<: *node
    command: [python, -m, visavis_services.node, head]
    environment: *ray
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('head', 6379), 2)"]
      interval: 5s
      start_period: 60s

  worker:
    <<: *node
    command: [python, -m, visavis_services.node, worker]
    environment:
      <<: *ray
      VISAVIS_NODE_CORES: "2"
    volumes: ["./models:/models:ro"]
    depends_on:
      head: { condition: service_healthy }
    deploy:
      replicas: 2
      resources:
        limits: { cpus: "2", memory: 3g }

  gateway:
    <<: *node
    command: [python, -m, visavis_services.node, gateway]
    environment:
      <<: *ray
      VISAVIS_DATABASE_URL: postgresql://visavis:${POSTGRES_PASSWORD:?put it in deploy/.env}@postgres/visavis
      VISAVIS_REDIS_URL: redis://redis:6379
      VISAVIS_SEALING_KEY_FILE: /run/secrets/sealing.key
      VISAVIS_TLS_CERT: /run/secrets/tls.crt
      VISAVIS_TLS_KEY: /run/secrets/tls.key
      VISAVIS_TLS_CA: /run/secrets/ca.crt
      VISAVIS_METRICS: 0.0.0.0:9464
    secrets: [sealing.key, tls.crt, tls.key, ca.crt]
    volumes: ["gateway:/data", "./models:/models:ro"]
    networks: [inside, outside]
    ports: ["50051:50051"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, python, -m, visavis_services.node, ready]
      interval: 10s
      start_period: 120s
    depends_on:
      worker: { condition: service_started }
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: visavis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, visavis]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    networks: [inside]

networks:
  inside: { internal: true }
  outside: {}

volumes:
  gateway: {}
  postgres: {}

secrets:
  sealing.key: { file: ./secrets/sealing.key }
  tls.crt: { file: ./secrets/tls.crt }
  tls.key: { file: ./secrets/tls.key }
  ca.crt: { file: ./secrets/ca.crt }
