import pytest


@pytest.fixture
def words_only(service):
    """On a database where pgvector was never installed."""
    service.configure(THREADKEEP_EMBEDDING_MODEL="none")
    service.use_empty_database()
    service.migrate()
    assert service.sql("select from pg_extension where extname = 'vector'") == []
    return service


@pytest.fixture(params=["service", "words_only"])
def either(request):
    return request.getfixturevalue(request.param)
