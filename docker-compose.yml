# freshcrawl on Airflow's CeleryExecutor. See docs/guides/deploying.md.
#
#   python3 deploy/make_env.py
#   docker compose up --build --detach

name: freshcrawl

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 2m

# Each of these starts Airflow's command line, which takes seconds.
x-slow-check: &slow-check
  interval: 1m
  timeout: 50s
  retries: 3
  start_period: 3m

x-airflow: &airflow
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  env_file:
    - deploy/airflow.env
    - {path: sites.env, required: false}
  environment: &environment
    FRESHCRAWL_DB_URL: postgresql://crawl:${CRAWL_DB_PASSWORD:?run deploy/make_env.py}@postgres:5432/crawl
    FRESHCRAWL_SOLR_URL: http://solr:8983/solr
    FRESHCRAWL_SEGMENTS: s3://segments
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: freshcrawl
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run deploy/make_env.py}
    AWS_DEFAULT_REGION: us-east-1
    AIRFLOW__LOGGING__REMOTE_BASE_LOG_FOLDER: s3://task-logs
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${AIRFLOW_DB_PASSWORD:?run deploy/make_env.py}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${VALKEY_PASSWORD:?run deploy/make_env.py}@valkey:6379/0
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run deploy/make_env.py}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run deploy/make_env.py}
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET_KEY:?run deploy/make_env.py}
    AIRFLOW__API__BASE_URL: ${AIRFLOW_URL:-http://localhost:8080}
    # Whose X-Forwarded-Proto is believed. Docker shows a proxy on the host as the network's gateway.
    FORWARDED_ALLOW_IPS: ${AIRFLOW_PROXY_IPS:-127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  depends_on:
    init: {condition: service_completed_successfully}

x-worker: &worker
  <<: *airflow
  # Time for the running steps to end. Killing them would lose nothing, but their regions would wait a minute.
  stop_grace_period: 5m
  healthcheck:
    <<: *slow-check
    test:
      - CMD-SHELL
      - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --timeout 10 --destination "celery@$$HOSTNAME"
  depends_on:
    api-server: {condition: service_healthy}
    valkey: {condition: service_healthy}
    solr-1: {condition: service_healthy}
    solr-2: {condition: service_healthy}

x-solr: &solr
  <<: *service
  image: solr:9.10.1
  stop_grace_period: 1m
  networks:
    default:
      # Docker answers this name with the address of each running node, and a client tries them in turn.
      aliases: [solr]
  healthcheck:
    <<: *check
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8983/solr/admin/info/health"]
  depends_on:
    zookeeper: {condition: service_healthy}

x-solr-environment: &solr-environment
  ZK_HOST: zookeeper:2181
  # Writes wait this long, in milliseconds, after the death of a leader.
  ZK_CLIENT_TIMEOUT: "15000"
  SOLR_HEAP: ${SOLR_HEAP:-1g}

services:
  init:
    <<: *airflow
    restart: "no"
    command: [python, init.py]
    environment:
      <<: *environment
      AIRFLOW_ADMIN_PASSWORD: ${AIRFLOW_ADMIN_PASSWORD:?run deploy/make_env.py}
    depends_on:
      postgres: {condition: service_healthy}
      s3: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [airflow, api-server, --proxy-headers]
    ports: ["${AIRFLOW_LISTEN:-127.0.0.1:8080}:8080"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://api-server:8080/api/v2/version')"]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler]
    healthcheck:
      <<: *slow-check
      test: [CMD, airflow, jobs, check, --local, --job-type, SchedulerJob]
    depends_on:
      init: {condition: service_completed_successfully}
      valkey: {condition: service_healthy}

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *slow-check
      test: [CMD, airflow, jobs, check, --local, --job-type, DagProcessorJob]

  # Deletes Airflow's runs once they are a week old.
  housekeeping:
    <<: *airflow
    command: [python, -m, crawler.stack.housekeeping, /home/freshcrawl]
    healthcheck:
      <<: *slow-check
      test: [CMD, airflow, db, check]

  worker-1:
    <<: *worker
    command: [airflow, celery, worker, --queues, "${WORKER_1_QUEUES:-default}"]

  worker-2:
    <<: *worker
    command: [airflow, celery, worker, --queues, "${WORKER_2_QUEUES:-default}"]

  postgres:
    <<: *service
    image: postgres:18.6
    command:
      - postgres
      - --max_connections=300
      - --shared_buffers=1GB
      - --max_wal_size=4GB
      - --default_toast_compression=lz4
      - --autovacuum_vacuum_scale_factor=0.05
      - --autovacuum_analyze_scale_factor=0.05
      # Frees the locks of a killed client even while its query runs.
      - --client_connection_check_interval=2s
    shm_size: 512m
    stop_grace_period: 2m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make_env.py}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8
      AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run deploy/make_env.py}
      CRAWL_DB_PASSWORD: ${CRAWL_DB_PASSWORD:?run deploy/make_env.py}
    volumes:
      - postgres:/var/lib/postgresql
      - ./deploy/postgres.sql:/docker-entrypoint-initdb.d/freshcrawl.sql:ro
    healthcheck:
      <<: *check
      # Over TCP, which the image's first-time set-up does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]

  valkey:
    <<: *service
    image: valkey/valkey:9.1.0
    command: [valkey-server, --appendonly, "yes", --requirepass, "${VALKEY_PASSWORD:?run deploy/make_env.py}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?run deploy/make_env.py}
    volumes: ["valkey:/data"]
    healthcheck:
      <<: *check
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      # The master, volume and filer servers ask for no key, so they stay inside the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.raftHashicorp
      # A limit of 2 TB. Left to itself it counts slots from the free disk, and each bucket claims seven at once.
      - -master.volumeSizeLimitMB=1024
      - -master.volumePreallocate=false
      - -volume.max=2000
    stop_grace_period: 1m
    environment:
      AWS_ACCESS_KEY_ID: freshcrawl
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run deploy/make_env.py}
    volumes: ["s3:/data"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  zookeeper:
    <<: *service
    image: zookeeper:3.9.4
    environment:
      ZOO_4LW_COMMANDS_WHITELIST: srvr,mntr,conf,ruok
      ZOO_ADMINSERVER_ENABLED: "false"
      ZOO_AUTOPURGE_PURGEINTERVAL: "1"
      JVMFLAGS: -Xmx256m
    volumes: ["zookeeper:/data", "zookeeper-log:/datalog"]
    healthcheck:
      <<: *check
      test: [CMD-SHELL, echo ruok | nc -w 5 127.0.0.1 2181 | grep -q imok]

  solr-1:
    <<: *solr
    environment:
      <<: *solr-environment
      SOLR_HOST: solr-1
    volumes: ["solr-1:/var/solr"]

  solr-2:
    <<: *solr
    environment:
      <<: *solr-environment
      SOLR_HOST: solr-2
    volumes: ["solr-2:/var/solr"]

volumes:
  postgres:
  s3:
  solr-1:
  solr-2:
  valkey:
  zookeeper:
  zookeeper-log:
