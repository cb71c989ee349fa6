from inferledger_cli.main import main

main()
