class ClientError(Exception):
    """Something that the developer can put right. Its text says what, and needs no traceback."""
