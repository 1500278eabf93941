"""Ids for messages, made alike by the service and by the client."""

import base64
import os


def new_id() -> str:
    """100 random bits. Short, because each message stores its id twice."""
    return base64.b32encode(os.urandom(15)).decode().lower()[:20]
