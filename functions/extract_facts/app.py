"""SQS: embed and distil stored messages, and store the turns that waited for Postgres."""

from pydantic import TypeAdapter

from threadkeep.domain.jobs import Job
from threadkeep.edge.sqs import sqs_handler
from threadkeep.usecases.learning.work import run_job
from threadkeep.wiring import services

_job: TypeAdapter[Job] = TypeAdapter(Job)

handler = sqs_handler("job", lambda body: run_job(services(), _job.validate_json(body)), lambda: services().jobs)
