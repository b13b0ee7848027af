import base64
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.posts.masking import MASK, mask_secrets


def noise(size):
    return base64.urlsafe_b64encode(random.Random(size).randbytes(size)).decode().rstrip("=")


SIGNATURE = noise(32)
TOKEN = f"eyJhbGciOiJIUzI1NiJ9.eyJ{noise(90)}.{SIGNATURE}"
KEY = base64.b64encode(random.Random(1).randbytes(200)).decode()
HEX = random.Random(2).randbytes(24).hex()


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my token is {} and it fails", TOKEN),
        ('ClaimId = "<192.0.2.1:9618?sock=a>#1700000000#12#[Encryption=\\"YES\\";CryptoMethods=\\"AES\\";]{}"', HEX),
        ("claim &lt;192.0.2.1:9618&gt;#1700000000#12#{} refused", HEX),
        ("condor_store_cred add -c -p {}", "hunter2"),
        ("password = {}", "hunter2"),
        ("MYPROXY_PASSWORD={} ./run", "hunter2"),
        ('{{"password": "{}"}}', "two words"),
        ("Password: {}", "swordfish"),
        ("the pool password is {} on both", "Tr0ub4dor"),
        ("https://ana:{}@data.example.org/x", "hunter2"),
        ("Authorization: Bearer {}", noise(30)),
        ("AWS_SECRET_ACCESS_KEY={}", "wJal" + noise(27)),
        ("https://s3.example.org/b?X-Amz-Signature={}&x=1", HEX),
        ("SLACK {}", "xoxb-" + noise(20)),
    ],
)
def test_a_secret_is_masked_and_its_surroundings_kept(template, secret):
    assert mask_secrets(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize(
    "secret_lines",
    [
        textwrap.wrap(TOKEN, 76),
        ["-----BEGIN RSA PRIVATE KEY-----", *textwrap.wrap(KEY, 64), "-----END RSA PRIVATE KEY-----"],
    ],
)
def test_a_secret_over_several_lines_is_masked_and_no_line_moves(secret_lines, quote):
    lines = [quote + line for line in ["here it is", *secret_lines, "What is wrong?"]]
    masked = mask_secrets("\n".join(lines)).split("\n")
    assert len(masked) == len(lines)
    assert masked[-1] == lines[-1]
    assert not any(line[:10] in "".join(masked) for line in secret_lines if not line.startswith("-----"))


@pytest.mark.parametrize(
    "text",
    [
        "SEC_PASSWORD_FILE = /etc/condor/pool_password",
        "AUTHENTICATE:1004:Failed to authenticate using PASSWORD",
        "SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD, IDTOKENS",
        "the password is wrong, it says",
        "cannot read password: Permission denied",
        "use_oauth_token = true",
        "<192.0.2.1:9618>#1700000000#12#...",
    ],
)
def test_talk_about_secrets_is_kept(text):
    assert mask_secrets(text) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_a_token_is_masked_in_any_surroundings(before, after):
    text = f"{before} {TOKEN} {after}"
    masked = mask_secrets(text)
    assert SIGNATURE not in masked
    assert masked.count("\n") == text.count("\n")
