def one_line(text: str) -> str:
    """A value from an agent or a file must not start a line of its own, hide itself or reverse what follows."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)
