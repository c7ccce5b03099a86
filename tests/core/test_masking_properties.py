"""Both sides of masking, on seeded random input: a label is believed, and other text is kept."""

import json
import random
import re
import string

import pytest

from bench import masking
from membridge.core.masking import MASK, mask
from support import LOG

CLASSES = {
    "small": string.ascii_lowercase,
    "capitals": string.ascii_uppercase,
    "digits": string.digits,
    "letters": string.ascii_letters,
    "letters and digits": string.ascii_letters + string.digits,
    "punctuation": string.punctuation,
    "digits and punctuation": string.digits + string.punctuation,
    "printable": string.ascii_letters + string.digits + string.punctuation,
    "accents": string.ascii_letters + string.digits + "äöüßéñçжщЯ€£§",
}
LABELS = [
    *("PASSWORD=", "export DB_PASSWORD=", "SMTP_PASS=", "db.password = ", "password: ", "pw: "),
    *("- **Password:** ", "Password for the NAS: ", "passphrase: ", "Passwort: ", "Пароль: "),
    *("密码：", "psql --password ", "psql --password="),
]


def passwords(alphabet, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=rng.randint(10, 24))) for _ in range(60)]


@pytest.mark.parametrize("kind", CLASSES)
def test_whatever_follows_a_label_is_masked(kind):
    for label in LABELS:
        for password in passwords(CLASSES[kind], label + kind):
            shown = mask(f"before\n{label}{password}\nafter")
            # A mark at either end may be the sentence's own, or a quote.
            whole = rf"before\n{re.escape(label)}[\W_]{{0,2}}\[masked\][\W_]{{0,3}}\nafter"
            assert re.fullmatch(whole, shown), password
            assert mask(shown) == shown


@pytest.mark.parametrize("kind", CLASSES)
def test_json_loses_its_password_and_nothing_else(kind):
    for password in passwords(CLASSES[kind], kind):
        record = {"user": "sam", "password": password, "home": "http://nas:80", "to": "a@b.example"}
        for separators in ((",", ":"), (", ", ": ")):
            shown = mask(json.dumps(record, separators=separators, ensure_ascii=False))
            assert json.loads(shown) == record | {"password": MASK}


@pytest.mark.parametrize("form", masking.forms(masking.FORMS / "harmless/first.txt"))
def test_links_ids_code_and_json_keep_their_text(form):
    rng = random.Random(form)
    for _ in range(masking.DRAWS):
        text = masking.filled(form, rng)
        assert mask(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD=«Xk9(mPq2z!a»",
        "password: «Summer(2024)»",
        "Panel: /admin/ (admin/«harbor771»)",
        "API ключ: «123e4567-e89b-12d3-a456-426614174000»",
        "password: «12.03.1985»",
        "password: «AB-1234»",
        "password: «blue.moon»",
        "password: «$unshine»",
        "password: «(Summer2024)»",
        "password: «xKqPzmWv» in the office",
        "(password: «Summer(2024)»), as agreed",
        "PGPASSWORD=«sunshine» psql shop",
        'password = decrypt("«sunshine»")',
        'password = os.getenv("DB_PASSWORD", "«hunter22»")',
        r'{"body":"{\"password\":\"«hunter22»\",\"page\":2}"}',
        r'{"env":"PASSWORD=«hunter22»\nPORT=80"}',
        "https://example.com/login?user=sam&pwd=«hunter22»&x=1",
        "https://example.com/run?with=«ghp_kT4vB9nQ2xWm7RcY5hLd8sPf3GzJ6uEa»",
        'const password: string = "«hunter22»";',
        "JWT_SECRET: «supersecret»",
        "Zoom passcode: «aB3xY9»",
    ],
)
def test_a_secret_that_looks_like_something_else_is_not_stored(box, line):
    box.run("auto_log", re.sub("[«»]", "", line))
    assert re.sub("«.*?»", MASK, line) in box.read(LOG)


@pytest.mark.parametrize(
    "text",
    [
        "https://teams.microsoft.com/l/meetup-join/19%3ameeting_NzQ4YjE2ZTctOWMxZi00YjQ3LWE5ZDMt"
        "MmI4ZjYxYzA3ZTVk%40thread.v2/0?context=%7b%22Tid%22%3a%22a1%22%7d",
        "https://www.dropbox.com/scl/fi/k3x9q2m7v1z8w4b6n5c0j/a.pdf?rlkey=q7x2k9m4z1v8w3b6n5c0j2h7f",
        "https://1drv.ms/x/s!AkT4vB9nQ2xWm7RcY5hLd8sPf3Gz?e=Zq7x9L",
        "The sheet ID is 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms",
        "const STORAGE_KEY = 'shop.cart.v2'",
        "Boarding pass: LH2471",
        "The door passcode is 4471",
        '{"homepage":"http://localhost:3000","author":"bob@example.com"}',
    ],
)
def test_what_only_looks_like_a_secret_is_stored_unchanged(box, text):
    box.run("auto_log", text)
    assert text in box.read(LOG) and text in box.out("get", LOG)
