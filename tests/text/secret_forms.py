"""Model-labelled texts with and without a secret. Keys are put together here, so that no scanner takes one for real."""

import random
import string

_random = random.Random(7)


def chars(count, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=count))


def hex_digits(count):
    return chars(count, "0123456789abcdef")


def pem(kind, end=True):
    body = "\n".join(chars(64) for _ in range(3))
    return f"-----BEGIN {kind}" + f"PRIVATE KEY-----\n{body}" + (f"\n-----END {kind}PRIVATE KEY-----" if end else "")


BARE = [
    "sk-" + chars(48),
    "sk-" + "proj-" + chars(40) + "_" + chars(40),
    "sk-" + "ant-api03-" + chars(90),
    "sk_" + "live_" + chars(24),
    "whsec_" + chars(32),
    "ghp_" + chars(36),
    "github_" + "pat_" + chars(22) + "_" + chars(59),
    "glpat-" + chars(20),
    "xox" + "b-1234567890-1234567890123-" + chars(24),
    "xapp-" + "1-A012345-1234567-" + hex_digits(64),
    "AKIA" + chars(16, string.ascii_uppercase + "234567"),
    "AIza" + chars(35),
    "npm_" + chars(36),
    "hf_" + chars(34, string.ascii_letters),
    "SG." + chars(22) + "." + chars(43),
    "sb_" + "secret_" + chars(31),
    "eyJ" + chars(20) + ".eyJ" + chars(40) + "." + chars(43),
    "123456789:" + "AA" + chars(33),
    "MT" + chars(24) + "." + chars(6) + "." + chars(38),
    "EAA" + chars(120),
    pem(""),
    pem("RSA "),
    pem("OPENSSH ", end=False),
]

# Each form marks the place of its secret with {}.
SECRETS = [("here it is: {} (keep it safe)", secret) for secret in BARE] + [
    ("my password is {}", "hunter2"),
    ("My password is {}.", "swordfish"),
    ("the wifi password is {} if you need it", "sunshine"),
    ("the password for the staging box is {}, ok?", "Tr0ub4dor&3"),
    ('the admin password is "{}"', "purple monkey dishwasher"),
    ("my passphrase is {}", "correct horse battery staple"),
    ("I changed my password to {} yesterday", "Summer2026!"),
    ("Password: {}", "letmein"),
    ("**Password:** {}", "n0tmyd0g"),
    ("user admin, pw {}", "c4rrots99"),
    ("mein Passwort ist {}", "Geheim42"),
    ("DB_PASSWORD={}", "s3cr3t!x"),
    ("export PGPASSWORD={} && psql", "tangerine"),
    ("SMTP_PASS='{}'", "k9$fj2"),
    ('{{"user": "kim", "password": "{}"}}', "opensesame"),
    ("<password>{}</password>", "Wint3rfell"),
    ("Server=db;User Id=sa;Password={};Encrypt=true", "Xy7!kkP2"),
    ("postgres://app:{}@db.internal:5432/app", "tangerine"),
    ("mongodb+srv://root:{}@cluster0.example.net/db", "p@ss-w0rd"),
    ("rediss://:{}@cache.example.com:6379", chars(32)),
    ("aws_secret_access_key = {}", chars(20) + "/" + chars(19)),
    ("API_KEY={}", hex_digits(32)),
    ("the api key is {}", "0f8fad5b-d9cb-469f-a165-70867728950e"),
    ("our deploy token is {}", chars(30)),
    ("client_secret: {}", chars(24)),
    ("AccountName=a;AccountKey={};EndpointSuffix=x", chars(86) + "=="),
    ("Authorization: Bearer {}", chars(40)),
    ("Authorization: Basic {}", "a2ltOmh1bnRlcjI="),
    ("https://example.com/v1?token={}&page=2", chars(32)),
    ("https://hooks.slack.com/" + "services/{}", "T0123ABCD/B0123ABCD/" + chars(24)),
    ("curl -u kim:{} https://example.com", "hunter2"),
    ("mysql -u root -p{} shop", "hunter2"),
    ("login --password {} --user kim", "tangerine"),
    ("CREATE USER kim WITH PASSWORD '{}';", "tangerine"),
    ("{} is my password", "hunter2"),
    ("creds are admin / {}", "Adm1n!2024"),
    ("JWT_SECRET={}", "keyboardcat"),
    ("my github token is {}", hex_digits(40)),
    ("git clone https://{}@example.com/a/b", hex_digits(40)),
    ("Cookie: session={}", chars(40)),
    ("token='{}'", chars(700)),
    ("my PIN is {}", "4821"),
    ("seed phrase: {}", "ripple lamp tiger oven crane velvet noble pizza shrug orbit maple dune"),
]

HARMLESS = [
    "The token rotates on Fridays",
    "password reset links expire after 30 minutes",
    "The password is stored in the vault",
    "my password is too short",
    "the password is wrong!",
    "The password is required.",
    "the password is 12 characters long",
    "The password is in 1Password",
    "Password: must be at least 8 characters",
    "I forgot my password again",
    "the secret is patience",
    "The key is consistency.",
    "deployed commit " + hex_digits(40),
    "the key is 0f8fad5b-d9cb-469f-a165-70867728950e",
    "request 0f8fad5b-d9cb-469f-a165-70867728950e failed",
    "sha256:" + hex_digits(64),
    "the Jira key is PLAT-1234",
    "the access token is base64-encoded",
    "the signing key is RSA-2048",
    "we use 1Password as our password manager",
    "key: showNewUserTipsOnLoad",
    "max_tokens=1000",
    "password = request.form['password']",
    "password = os.environ.get('DB_PASSWORD')",
    "def login(username: str, password: str):",
    "User(name=name, password=hashed_password)",
    "if password == confirm:",
    'errors = {"password": "Password is required"}',
    "DB_PASSWORD=${DB_PASSWORD}",
    "API_KEY=<your key>",
    "api_key = 'YOUR_API_KEY'",
    "OPENAI_API_KEY=sk-" + "x" * 30,
    "SECRET_KEY = 'your-secret-key'",
    "postgres://user:password@localhost:5432/db",
    "https://example.com:8443/@kim",
    "Authorization: Bearer $TOKEN",
    "we use sk-learn-compatible-estimators here",
    "it starts with -----BEGIN " + "PRIVATE KEY----- and so on",
    "my boarding pass is in the app",
]
