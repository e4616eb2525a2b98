from fallax.cli import main

main(prog_name="fallax")
