# For workers: dagster-celery worker start -A dagster_celery.app -y celery.yaml
execution:
  config:
    broker:
      env: INFERLEDGER_BROKER
    backend:
      env: INFERLEDGER_BROKER
