"""The entry point of `python -m linreg`."""

from linreg.cli import main

if __name__ == "__main__":
    main(prog_name="linreg")
