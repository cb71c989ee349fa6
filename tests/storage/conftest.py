from support.store_fixtures import location, no_retries, s3  # noqa: F401
