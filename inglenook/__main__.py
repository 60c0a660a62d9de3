from inglenook.cli import main

main()
