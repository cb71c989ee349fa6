from inferledger_cli.discovery import PackageGroup

command = PackageGroup("export", package=__name__, help="Write a release, or its schema, for another tool.")
