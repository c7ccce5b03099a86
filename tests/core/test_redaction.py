import pytest

from membridge.core.redaction import mask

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
