from tests.harness.talk import fact, teach, texts


def test_reread_shows_the_cost_and_then_reads_every_scope(run, service):
    teach(service, "I saw a whale from my boat", "User has a boat")
    service.sql("update messages set read_for_events = false")
    service.model.extract.then({"facts": [fact("User saw a whale", "saw a whale", kind="event")]})
    assert "Extracting 1 message" in run("reread", "--yes").stderr
    service.drain()
    assert "User saw a whale" in texts(service)
    assert "No message needs to be read again" in run("reread", "--yes").stderr
