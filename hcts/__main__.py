from hcts.cli import main

main()
