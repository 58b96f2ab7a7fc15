"""`python -m isotok` is the `isotok` command."""

from isotok._cli import main

if __name__ == "__main__":
    main()
