"""The secrets that a deployed stack can have."""

ROOT_KEY = "THREADKEEP_API_KEY"
DATABASE_URL = "THREADKEEP_DATABASE_URL"
# What a first run asks for.
CORE = {
    DATABASE_URL: "Postgres URL (on Supabase, the transaction pooler's)",
    "OPENAI_API_KEY": "Model provider's key",
    "THREADKEEP_REDIS_URL": "Upstash REST URL",
    "THREADKEEP_REDIS_TOKEN": "Upstash REST token",
}
NAMES = (
    ROOT_KEY,
    *CORE,
    "THREADKEEP_EMBEDDING_KEY",
    "SLACK_SIGNING_SECRET",
    "SLACK_BOT_TOKEN",
    "TELEGRAM_WEBHOOK_SECRET",
    "TELEGRAM_BOT_TOKEN",
    "DISCORD_PUBLIC_KEY",
    "WHATSAPP_APP_SECRET",
    "WHATSAPP_VERIFY_TOKEN",
    "WHATSAPP_ACCESS_TOKEN",
)
