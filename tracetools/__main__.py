from .fronts.cli import main

main()
