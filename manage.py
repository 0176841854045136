#!/usr/bin/env python
from openlatch.cli import main

if __name__ == "__main__":
    main()
