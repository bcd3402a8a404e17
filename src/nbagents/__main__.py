from nbagents.cli import main

main()
