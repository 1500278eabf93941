"""mem0's side. Run as a program, it makes one search and says so: its cold start."""

import hashlib
import json
import logging
import os
import sys
import uuid
from typing import Any


class Mem0Side:
    def __init__(
        self, database_url: str, model_url: str, dimensions: int, folder: str, with_spacy: bool, autocommit: bool
    ) -> None:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        os.environ.pop("OPENROUTER_API_KEY", None)
        # Our own dependency, which mem0's Qdrant client would spend time importing only because it is installed.
        sys.modules["fastembed"] = None  # type: ignore[assignment]
        if not with_spacy:
            sys.modules["spacy"] = None  # type: ignore[assignment]
        logging.disable(logging.WARNING)
        from mem0 import Memory

        models = {"api_key": "none", "openai_base_url": model_url}
        # `hnsw` only decides whether a new table gets that index, which is left to the set-up.
        store = {"connection_string": database_url, "embedding_model_dims": dimensions, "hnsw": False}
        if autocommit:
            from psycopg_pool import ConnectionPool

            store["connection_pool"] = ConnectionPool(
                database_url, min_size=1, max_size=5, kwargs={"autocommit": True}, open=True
            )
        self._dimensions = dimensions
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "embedder": {"provider": "openai", "config": models | {"embedding_dims": dimensions}},
                "llm": {"provider": "openai", "config": models},
                "history_db_path": ":memory:",  # Its fastest choice; the default is a file.
            }
        )

    def create_tables(self) -> None:
        for store in (self._memory.vector_store, self._memory.entity_store):
            store.create_col()

    def load(self, scope: str, threads: list[list[dict[str, Any]]]) -> None:
        """The rows that `add(infer=False)` writes, in bulk."""
        from mem0.utils.lemmatization import lemmatize_for_bm25

        from benchmarks.rig.instant_models import vector_json

        messages = [message for thread in threads for message in thread]
        payloads = [
            {
                "user_id": scope,
                "role": message["role"],
                "data": message["content"],
                "hash": hashlib.md5(message["content"].encode()).hexdigest(),
                "created_at": message["created_at"],
                "updated_at": message["created_at"],
                "text_lemmatized": lemmatize_for_bm25(message["content"]),
            }
            for message in messages
        ]
        vectors = [vector_json(message["content"], self._dimensions) for message in messages]
        self._memory.vector_store.insert(vectors=vectors, payloads=payloads, ids=[str(uuid.uuid4()) for _ in messages])

    def recall(self, scope: str, query: str) -> int:
        return len(self._memory.search(query, filters={"user_id": scope})["results"])

    def append(self, scope: str, messages: list[dict[str, str]]) -> int:
        return len(self._memory.add(messages, user_id=scope)["results"])


if __name__ == "__main__":
    arguments, scope, query = json.loads(sys.argv[1])
    print(Mem0Side(*arguments).recall(scope, query), flush=True)
