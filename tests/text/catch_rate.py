"""Measure the filter on model-labelled secrets that were written after its rules: `python -m tests.text.catch_rate`.

No rule may be fitted to these. One that is makes the rate meaningless, and a new batch is then due.
"""

from tests.text.secret_forms import chars, hex_digits
from threadkeep.text.masking import mask_secrets

UNSEEN = [
    ("getting a 401 with {}, any idea why?", "sk-" + "svcacct-" + chars(80)),
    ("stripe.api_key = '{}'", "rk_" + "live_" + chars(40)),
    ("gh auth says {} has expired", "gho_" + chars(36)),
    ("SLACK_USER_TOKEN={}", "xox" + "p-4417-2291-8830-" + hex_digits(32)),
    ("<script src='https://maps.example.com/js?key={}'>", "AIza" + chars(35)),
    ("//registry.example.com/:_authToken={}", "npm_" + chars(36)),
    ("twilio auth token {}", hex_digits(32)),
    ("DD_API_KEY: {}", hex_digits(32)),
    ("curl -H 'X-Api-Key: {}' https://example.com", chars(36)),
    ('headers = {{"Authorization": "Token {}"}}', hex_digits(40)),
    ('"SecretAccessKey": "{}",', chars(18) + "+" + chars(21)),
    ("export AWS_SESSION_TOKEN={}", "IQoJ" + chars(300)),
    ("use this for mailchimp: {}", hex_digits(32) + "-us14"),
    ("resend gave me {}", "re_" + chars(8) + "_" + chars(24)),
    ("the cloudflare token for the zone is {}", chars(40)),
    ("SECRET_KEY = '{}'", "django-insecure-7#k2(v!q$9z@x&m4p^w1+r8t*b5n0c3"),
    ('{{"refresh_token":"{}"}}', "1//0g" + chars(60)),
    ("amqps://worker:{}@mq.example.com/jobs", "Rabb1tHole"),
    ("jdbc:mysql://db.example.com/shop?user=app&password={}", "Maple#2291"),
    ("spring.datasource.password={}", "oakTree55"),
    ("environment:\n  POSTGRES_PASSWORD: {}\n  POSTGRES_DB: shop", "blueheron"),
    ("- name: DB_PASS\n  value: {}", "v9Lq2xTz"),
    ("machine api.example.com login kim password {}", "t0pGear88"),
    ("conn = connect(host='db', user='etl', passwd='{}')", "Etl_2026_x"),
    ("kubectl create secret generic db --from-literal=password={}", "gr33nTea"),
    ("htpasswd -b .htpasswd kim {}", "L1ghthouse"),
    ("ConvertTo-SecureString '{}' -AsPlainText -Force", "Autumn!2026"),
    ("ALTER ROLE app PASSWORD '{}';", "n3wMoon41"),
    ("wget --user=kim --password={} https://example.com/f", "Fj0rd!99"),
    ("Netflix password is {} btw", "Bingewatch7"),
    ("wifi: CasaVerde, password: {}", "limonada2020"),
    ("Username: kim\nPassword: {}\nPlease change it soon", "Welcome#1"),
    ("my gmail pass is {}", "fluffy1987"),
    ("you can log in with kim@example.com and {}", "Sunfl0wer!"),
    ("the temp password they sent me was {}", "Xk4-pp9-Qz2"),
    ("The new password for the router will be {}.", "Attic5Ladder"),
    ("I always use {} as my password", "Rex2014!"),
    ("pw for the shared drive: {}", "Harbour_12"),
    ("the door code is {}", "7719"),
    ("my debit card pin is {}", "0962"),
    ("2FA secret: {}", "JBSW" + "Y3DPK5XW64TMMQ2A"),
    ("my backup codes are {}", "8841-2207 5530-9916"),
    ("wallet private key {}", "0x" + hex_digits(64)),
    ("mi contraseña de Gmail es {}", "Perrito2019"),
    ("voici le mot de passe : {}", "Baguette75!"),
    ("Das WLAN-Passwort lautet {}", "Gartenzwerg12"),
    ("minha senha é {}", "abacaxi"),
    ("мой пароль {}", "Zima2025"),
    ("服务器的root密码为{}，请尽快登录", "Srv@8821"),
    ("şifrem {}", "Istanbul34"),
]

if __name__ == "__main__":
    missed = [
        form
        for form, secret in UNSEEN
        if any(end in mask_secrets(form.format(secret)) for end in (secret[:6], secret[-6:]))
    ]
    print(f"Caught {len(UNSEEN) - len(missed)} of {len(UNSEEN)}. Missed:", *map(repr, missed), sep="\n")
