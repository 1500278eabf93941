"""The secrets that a deployed stack can have."""

from threadkeep.runtime import variables

ROOT_KEY = variables.ROOT_KEY.name
DATABASE_URL = variables.DATABASE_URL.name
# What a first run asks for.
CORE = {
    DATABASE_URL: "Postgres URL (on Supabase, the transaction pooler's)",
    "OPENAI_API_KEY": "Model provider's key (Bedrock needs none)",
    "THREADKEEP_REDIS_URL": "Upstash REST URL",
    "THREADKEEP_REDIS_TOKEN": "Upstash REST token",
}
NAMES = tuple(secret.name for secret in variables.SECRETS)
