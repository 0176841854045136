from openlatch.cli import main

main()
