"""Does once what every test would repeat. Each test builds the service's clients anew, as a cold start does."""

import ssl
from functools import cache

import botocore.session


def share_client_setup(patch):
    """Reads AWS's service descriptions and each file of certificate authorities once for the whole run."""
    patch.setattr(botocore.session, "create_loader", cache(botocore.session.create_loader))
    patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))


class RememberingEmbedder:
    """Embeds each text once. Every new database is calibrated with the same sentences."""

    def __init__(self, embedder):
        self._vector = cache(lambda text: embedder.embed([text])[0])

    def embed(self, texts):
        return [self._vector(text) for text in texts]
