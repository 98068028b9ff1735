from webapp.host.cli import main

main()
