import re

import pytest

from membridge.core.masking import mask
from support import LOG

BODY = "Zx81qPl0" * 5
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}\nQ==\n-----END RSA PRIVATE KEY-----"
SECRETS = [
    f"export DB_PASSWORD={BODY}",
    f"export DB_PASSWORD='two words {BODY}'",
    f'{{"api_key": "{BODY}"}}',
    f"AWS_SECRET_ACCESS_KEY = {BODY}",
    f"postgres://app:p@{BODY}@db.example/app",
    f"Authorization: Bearer {BODY}",
    f"the wifi password is {BODY}.",
    f"**Password:** {BODY}",
    f"export STRIPE_KEY={BODY}",
    f"my API key is {BODY}",
    f"curl -u admin:{BODY} example.com",
    f"mysql -u root -p{BODY}",
    f"postgres://app:ab/{BODY}@db/app",
    f"the password for the router is {BODY}",
    PEM,
    PEM.replace("\n", "\\n"),
    PEM[:70],
    *(
        prefix + BODY
        for prefix in ("sk-", "sk-ant-api03-", "ghp_", "xoxb-", "glpat-", "hf_", "AIza")
    ),
    f"eyJ{BODY}.{BODY}.{BODY}",
]


@pytest.mark.parametrize("text", SECRETS)
def test_secrets_are_masked_once(text):
    masked = mask(f"before {text}\nafter")
    assert "Zx81" not in masked
    assert masked.startswith("before ") and masked.endswith("\nafter")
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "the secret is patience; the token: expired",
        "the password is in the safe",
        "first_pass=true, max_tokens=4096 and TOKEN=$GITHUB_TOKEN",
        "see https://example.com:8443/a@b and sk-learn-upgrade-checklist-notes",
    ],
)
def test_other_text_is_intact(text):
    assert mask(text) == text


def test_secrets_reach_neither_disk_nor_output(box):
    text = "\n".join(SECRETS)
    for command in (
        ["auto_log"],
        ["checkpoint"],
        ["decision", "keys"],
        ["add-node", "n", "t", "f"],
    ):
        done = box.run(*command, "-", stdin=text)
        assert "masked" in done.stderr and "Zx81" not in done.stdout
    assert box.holding("Zx81") == []
    box.write("MEMORY.md", f"- vault {SECRETS[0]}\n\n{PEM}\n")
    for command in (["memory_search", "vault", "--context", "9"], ["get", "MEMORY.md:4"]):
        assert "Zx81" not in box.out(*command) + box.out(*command, "--json")
    assert box.check("credentials")["detail"] == "in MEMORY.md:1"


LABELLED = r"""
Password for the NAS: «Xk9!mPq2z»
Password for access to the NAS: «sunshine»
Changed the password to «Xk9!mPq2z».
Changed the password on the router to «hunter22»
The password was reset to «hunter22», as asked
The wifi password is now «Summer2026!»
The wifi password is «44712290»
The password is "«open sesame»".
My password (work laptop): «hunter22»
Password: «correct horse battery staple».
Password: «sunshine» for the guests
Password: «Xk9'mP;q2z»
Password:\n  «Xk9!mPq2z»
Log in with password «hunter22»
The password that Sam gave me, «Xk9!mPq2z», works
«Xk9!mPq2z» is the new wifi password
Passwort: «Xk9!mPq2z»
Das WLAN-Passwort lautet «hunter22»
La contraseña del router es «hunter22»
Mot de passe : «hunter22»
Senha: «hunter22»
ПАРОЛЬ: «Xk9!mPq2z»
Пароль от почты — «hunter22»
Hasło: «hunter22»
密码：«Xk9!mPq2z»，别告诉别人
路由器密码是«hunter22»。
パスワードは«hunter22»です
pw: «hunter22»
Server=db;Uid=sa;Pwd=«Xk9!mPq2z»;Encrypt=yes
Server=db;Pwd=«sunshine»;
DB_PASS=«sunshine»
| Password | «Xk9!mPq2z» |
| Site | Password | Note |\n|---|---|---|\n| NAS | «Xk9!mPq2z» | room12b |\n| TV | «sunshine» |
| Site | Password |\n|---|---|\n| PC | see Sam |
| Field | Value |\n|---|---|\n| **Password** | `«hunter22»` |
deploy --token «a8f3k29dk3» --force
deploy --api-key «a8f3k29dk3»
psql --password «sunshine»
sshpass -p «sunshine» ssh nas
https://example.com/v1?key=«a8f3k29dk3»&page=2
https://example.com/v1?token=«abcdef»&page=2
SSH: root / «Zq7#x9Lm»
Router login: admin / «hunter22».
Gmail app password: «abcd efgh ijkl mnop»
The app password is «abcd efgh ijkl mnop» for mail
The password is «abcd-efgh-ijkl-mnop»
The token for the bot is «a8f3k29dk3»
{"token":"«abcdef»","page":2}
{"secret": "«open sesame»"}
DB_PASSWORD=«/abc»
PASSWORD=«ab»
The NAS password is «4471»
The API key is "«open sesame»"
API key: «sunshine»
The password, «Summer2026!», works
The password, «xK9mP2qZ7w», works
Log in with password «hunter!two»
Password: «sunshine» again
Password: «hunter22» and token: «a8f3k29dk3»
password=«pass:word=hunter22»
The password is `«open sesame»`
## Wifi password\n«Xk9!mPq2z»
密码：\n«Xk9!mPq2z»
| Site | Password |\n|---|---|\n| NAS |\n| TV | «sunshine» |\nafter | sunshine
Authorization: Basic «YWRtaW46YWJj»
{"note":"password: «hunter22»","page":2}
mysql -P3306 -u root -p«7hunter2» shop
7z a -p«hunter22» taxes.7z taxes
unzip -P «hunter22» taxes.zip
ldapsearch -x -D cn=admin -w «hunter22»
mosquitto_sub -p 1883 -u sam -P «hunter22»
smbclient //nas/home -U sam%«hunter22»
htpasswd -bc users sam «hunter22»
openssl rsa -passin pass:«hunter22»
echo «hunter22» | sudo -S reboot
echo "sam:«hunter22»" | chpasswd
echo «hunter22» | docker login -u sam --password-stdin
ConvertTo-SecureString '«sunshine»' -AsPlainText
sqlplus scott/«tiger»@orcl
app:«hunter22»@tcp(db:3306)/shop
mysqli_connect("db", "app", "«hunter22»", "shop");
new NetworkCredential("sam", "«hunter22»")
sam@example.com / «hunter22»
sam@example.com:«hunter22»
Log in as sam with «Maple#4242».
user sam, pass «hunter22»
site,password,note\nnas,«sunshine»,room12b\ntv,«hunter22»,
"Site";"Passwort"\n"nas";"«hunter22»"
user\tpassword\nsam\t«hunter22»
Q: What is the wifi password?\nA: «hunter22»
[9:02] ann: password for the NAS?\n[9:03] sam: it's «hunter22»
wifi password? «hunter22»
That password was old, try «Maple_208»
The password is «bluemoon», all lowercase
2FA secret: «JBSW Y3DP EHPK 3PXQ»
Het wachtwoord van de router is «hunter22»
La password del router è «hunter22»
Chiave API: «a8f3k29dk3»
mdp : «hunter22»
AUTH_TOKEN = "«super_secret_token»"
user.token = "«a8f3k29dk3»"
'password' => '«horse|battery8»',
usuario: sam, clave: «hunter22»
WLAN-Schlüssel: «hunter22»
Токен: «a8f3k29dk3»
口令：«hunter22»
APIキー：«a8f3k29dk3»
"""
ORDINARY = r"""
const token = req.headers.authorization?.split(' ')[1];
'password' => 'required|min:8|confirmed',
PREF_AUTH_TOKEN = "auth_token"
"jsonwebtoken": "^9.0.2"
git config --global user.signingkey 3AA5C34371567BD2
user.signingkey=4aee18f83afdeb23
docker run -u app:group1 -p 8080:80 nginx
unzip -p taxes.zip notes2.txt
zip -r a.zip src && mkdir -p build
docker login example.com && mkdir -p build
curl example.com | sort -u a:b
echo y | sudo -s
The password reset is broken, it's ticket4521
The user tests all pass: ok
username,password,\nemail,role,
scp sam@example.com:backup2.tar .
git clone git@example.com:team2/shop.git
socket.connect("localhost", "8080")
The login fails since React@18, see Issue#4242
Which password hash do we use?\nArgon2id
Did you reset the password?\nYes, on 2026-03-01
Where is the password?\nIt's in 1Password
model,tokens,key\nsmall,4096,name
name,password_hint\nnas,mother
La clave es practicar
Palabra clave: marketing
Het wachtwoord is verlopen
La password è scaduta
arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-a8F3k2
Wifi password: stored in 1Password
Wifi password: on the fridge
Password: written under the router
Password: see vault
Password: ~/vault/nas.txt
Password manager: Bitwarden
Passwort: steht im Tresor
Пароль: хранится в сейфе
密码：在保险箱里
The password is in 1Password
The password is 12-characters long
The password is case-sensitive!
The password was changed on 2026-03-01
Sent the password to jsmith42
Password reset ticket OPS-7731 is open
The password bug in Windows11 was fixed in 9fceb02d0ae5
The app password will work from home
The token is ERC-20 based
The token is JWT-256 based
The token limit is 128000
token: 200000
max_token=4096
PRIMARY_KEY=customer_id2
SORT_KEY=20260301abc
LOOKUP_KEY=customer_id2
PWD=/home/sam
Use the --token flag, or the --password option
Boarding pass: seat 14C
The bypass: A4232east
Her passion is 3D-printing
The password, Ab1!x, is too short
The password, Windows11 says, is weak
The password is 447
The password is good news when told
The password is very-long
The password for Sam is sunshine
The secret is "be kind"
The token went to Xk9!mPq2z
The token a8f3k29dk3 was an example
Password 20260301 expired
Password reset mail\nv2_final
Password:\nunchanged
Password:\n${DB_PASSWORD}
Password: unchanged
Password: <your password>
The password is ${DB_PASSWORD}
The pass for the gate = north
psql --password --verbose
psql --password-file vault
The token for Sam: "be kind"
SSH: port 22 / 2222
Login: Google / GitHub
https://example.com/list?key=name&page=2
| Site | Password hint |\n|---|---|\n| NAS | mother |
| Model | Token |\n|---|---|\n| small | 4096 |
"""


@pytest.mark.parametrize("line", [*LABELLED.strip().split("\n"), f"pwd=«{'a1' * 300}» ok"])
def test_a_labelled_secret_is_masked_whole(line):
    line = line.replace("\\n", "\n").replace("\\t", "\t")
    masked = re.sub("«.*?»", "[masked]", line)
    assert mask(re.sub("[«»]", "", line)) == masked and mask(masked) == masked


@pytest.mark.parametrize("line", ORDINARY.strip().split("\n"))
def test_an_ordinary_sentence_is_whole(line):
    line = line.replace("\\n", "\n")
    assert mask(line) == line


def test_a_certificate_stays_and_the_private_key_after_it_goes():
    certificate = PEM.replace("RSA PRIVATE KEY", "CERTIFICATE")
    assert mask(f"{certificate}\n{PEM}\n{BODY}") == f"{certificate}\n[masked]\n[masked]"


def test_a_column_a_heading_or_a_topic_labels_a_secret(box):
    box.write(
        "USER.md", "| Site | Password |\n|---|---|\n| NAS | Xk9!mPq2z |\n## NAS password\nXk9!b2\n"
    )
    for command in (["search", "nas"], ["recall", "my NAS?"], ["init-auto"], ["forget", "nas"]):
        printed = box.out(*command, code=None) + box.out(*command, "--json", code=None)
        assert "Xk9" not in printed and ("[masked]" in printed or command[0] != "search")
    for command in ("remember", "decision"):
        box.run(command, "Router password", "Zq7#x9Lm since May")
    assert box.holding("Zq7") == [] and box.holding("[masked] since May")


def test_made_up_secrets_are_masked_whole_and_their_lookalikes_kept(box):
    short, long = "Zq7x9LmP", "kT4vB9nQ2xWm7RcY5hLd8sPf3GzJ6uEa"
    secrets = [
        f"203.0.113.7 root/{short}",
        f"<password>{short}</password>",
        f"Authorization: Token {long}",
        f"ENCRYPTION_KEY = {long}",
        f"stripe_key: {long}",
        f"CREATE USER app IDENTIFIED BY '{short}'",
        f"docker login -u deploy -p {short}",
        f"https://{long}@git.example/shop",
        *(prefix + long for prefix in ("xai-", "shpat_", "GOCSPX-", "unheardof_")),
        f"here's the Mistral key: {long}",
    ]
    plain = [
        "VOICE_GUARD_PASS score=100",
        "Password attempts=12 since noon",
        "API Key: VENDOR_MAIN_API_KEY",
        "Reverted 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Order 123e4567-e89b-12d3-a456-426614174000",
        "See /srv/app/releases/2026-05-20/node_modules/ReactDomServer18/index.production.min.js",
        "https://docs.example.com/guides/v2/Getting-Started-With-OAuth2?section=refresh_tokens",
    ]
    for text in secrets + plain:
        box.run("auto_log", text)
    pieces = {each[i : i + 4] for each in (short, long) for i in range(len(each) - 3)}
    stored, shown = box.read(LOG), box.out("get", LOG)
    assert [piece for piece in pieces if piece in stored] == []
    assert [text for text in plain if text not in stored or text not in shown] == []


def test_a_password_that_answers_the_turn_before_is_masked(box, claude):
    claude.ask("Log in to the NAS", "I found it. What is the password for the NAS?")
    claude.ask("Gx7!kkLm29", "Got it, I will use Gx7!kkLm29.")
    claude.ask("Which box was it?", "Which one do you mean?")
    claude.ask("DS920+rack2", "That one.")
    box.run("auto_log", "What is the password?", "Mango77!xq")
    box.run("auto_log", "Changed the router password from Old4Pass! to New5Pass!")
    assert box.holding("I will use") and box.holding("DS920+rack2")
    assert box.holding("kkLm29") + box.holding("Mango77") + box.holding("Pass!") == []


@pytest.mark.parametrize(
    "question, answer",
    [
        ("Which commit broke the password reset?", "e0cba30"),
        ("What server do I rotate the API key on?", "prod-db-01"),
        ("Shall I start on the password reset page?", "No, first this: issue-4821 blocks it"),
        ("Which model should I use with this API key?", "gpt-4o-2024-08-06"),
    ],
)
def test_an_answer_stays_if_no_secret_was_asked_for(box, claude, question, answer):
    claude.ask("Look into it", question)
    claude.ask(answer)
    box.run("auto_log", question, answer)
    assert len([path for path in box.holding(answer) if "2026" in path]) == 2


def test_an_address_after_the_word_password_is_no_secret(box):
    for text in ("Never ask Sam for a password", "Ana has the password for the cabin"):
        box.run("auto_log", text)
    listed = box.out("list")
    assert f"password ({LOG}:3)" in listed and f"cabin ({LOG}:4)" in listed
    assert mask('{"password":"Gx7!kkLm29","file":"a.md:3"}').count("[masked]") == 1
