import json
from urllib.parse import unquote

import pytest

from crashboard.upstream.models import OwnTracker
from crashboard.upstream.reports.content import Report, private_title
from crashboard.upstream.reports.privacy import MAX_TEXT, scrub
from ingest.grouping import Rules, sign
from tests.ingest.grouping import stacks
from tests.support.crashes import crash, tombstone

ABORT = "6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------"

#: Every private part holds "zq", in either case.
SECRETS = [
    '{"password":"zq one","access_token": "zq.two"}',
    r"body {\"password\":\"zq \\\" zq\",\"refreshToken\":\"zq\"}",
    r'{"password":"zq\" zq\\","n":1}',
    "{'client_secret': 'zq zq'}",
    "{'password': 'it's zq'}",
    '{"credentials": {"a": "zq}", "b": ["zq", "zq"]}}',
    '{"pin":zq,"passwords":["zq", "zq"]}',
    "%22password%22%3A%22zq%20zq%22",
    'password: String = "zq zq"',
    "let token: String? = zq",
    "run --db-password zq --verbose",
    'tokens: ["zq", "zq"]',
    "token[0]=zq",
    '{"name":"password","value":"zq zq"}',
    "S/N: ZQ",
    "api-key: zq",
    "X-Api-Key: zq",
    "API key = zq",
    "apiKey=zq&password=zq",
    "AWS_SECRET_ACCESS_KEY=zq/zq/zq",
    "private key: zq",
    "token=zq,password: zq",
    "token=zq&password='zq zq'",
    "serial number: ZQ",
    "Serial No.: ZQ",
    "deviceSerialNumber=ZQ",
    "serial number R58ZQ12ABC",
    "device id: zq",
    'passwordText="zq", password2=zq, secret_key_base: zq',
    'password: "zq horse zq"',
    "password = “zq horse zq”",
    "wrong password 'zq horse zq' given",
    'the password is "zq horse zq"',
    "the password is zqhunter2",
    'password: "zq horse, cut off zq',
    "passphrase: zq horse zq",
    'Login(password: Optional("zq zq"))',
    'setPassword(@"zq zq")',
    'Check failed: token == "zq zq"',
    ':secret => "zq zq"',
    'headers["Authorization"] = "zq zq"',
    'addHeader("X-Auth-Token", "zq zq")',
    "<password>zq zq</password>",
    "<key>token</key><string>zq zq</string>",
    "deviceToken: <zq12 zq34>",
    "Authorization: Basic zq==",
    "authorization: Token zq",
    'Proxy-Authorization: Digest username="zq zq", response="zq"',
    "Cookie: a=zq; b=zq",
    "sent Bearer zq",
    "bad Bearer token: zq",
    "token: Bearer zq",
    "https://example.com,password: zq",
    "sent Basic YWRhOzQ3",
    "key=zq81Lm0PxA",
    "bad eyJhbGciOiJIUzI1NiJ9.eyJzq.zq",
    "with sk-proj-zq0123456789abcdefXYZ",
    "private key: -----BEGIN RSA PRIVATE KEY----- zq zq",
    r'{"url":"https:\/\/example.com?a=zq"}',
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_removed(text):
    assert "zq" not in scrub(f"request failed: {text}").lower()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"password":"a b","code":7}', '{"password":"<removed>","code":7}'),
        ('{"pin":1234,"code":7}', '{"pin":<removed>,"code":7}'),
        ('password="a b" in Auth::run', 'password="<removed>" in Auth::run'),
        ("Authorization: Bearer ab was refused", "Authorization <removed> was refused"),
        ("Cookie: a=1; b=2 is too long", "Cookie <removed> is too long"),
        ("card number: 4111 1111 1111 1111 is bad", "card number <removed> is bad"),
        ("api-key: ab at 0x10", "api-key <removed> at 0x10"),
    ],
)
def test_the_words_around_a_secret_stay(text, expected):
    assert scrub(text) == expected
    assert scrub(expected) == expected


@pytest.mark.parametrize(
    "address",
    [
        "2001:0db8:85a3:0000:0000:8a2e:0370:7334",
        "2001:db8:85a3:0:0:8a2e:370:7334:443",
        "2001:DB8::8A2E:370:7334",
        "2001:db8::",
        "fe80::abcd",
        "fe80::1ff:fe23:4567:890a%en0",
        "fd12::b",
        "::1",
        "::ffff:192.0.2.1",
        "a4:83:e7:0b:2c:1f",
    ],
)
@pytest.mark.parametrize("around", ["to {} failed", "[{}]:443", "peer:{}.", "{} refused"])
def test_a_machines_address_is_removed(address, around):
    assert scrub(around.format(address)) == around.format("<id>")


@pytest.mark.parametrize(
    "text",
    [
        "a::b c10::add ::add Face::add dead::beef ns::a::b f32::abs std::vector<int>::at",
        "Token::parse Secret::open Auth::password::check token->kind",
        "-[Auth setPassword:forUser:]: unrecognized selector sent to instance 0x600001f2c0c0",
        "Auth.signIn(password:token:) and initWithToken:completion: failed",
        "Check failed: token != nullptr && password == expected",
        "at 10:02:11.512 on 2026-06-15T10:02:11+02:00 in pool.cc:12:7",
        "pc 000000000004a3b8 x0 b400007a12345678 at 0x0000007a12345678",
        "BuildId: 4f2a9c1e7b3d5a60718293a4b5c6d7e8 of version 1.2.3.4",
        "index 18446744073709551615 beyond bounds",
        "max_tokens=512 token_count: 3 spin: 4 mapping=5 render pass: 2 thread id: 7",
        "tokens: [1, 15043] with --token --verbose",
        "Unexpected token 'export'",
        "the token expired, invalid password, Basic authentication failed",
        "not key value coding-compliant for the key 'title', key: name",
        "NSInvalidArgumentException, reason: 'attempt to insert nil'",
    ],
)
def test_what_the_report_needs_stays(text):
    assert scrub(text) == text


def test_cutting_a_long_text_leaves_no_half_of_an_address():
    assert scrub(f"{' ' * (MAX_TEXT - 10)}zq.king@example.com").strip() == ""


def test_a_quotation_that_ends_inside_an_address_leaves_none_of_it():
    message = f"uncaught exception {'x ' * 86}zq.king@example.com"
    text = Report(stacks.crash("a`f", message=message), "f").document()
    assert "The report says" in text
    assert "zq" not in text


def test_a_function_is_no_label_in_the_title():
    report = Report(stacks.crash("a`Auth::checkPassword()"), "Auth::checkPassword: bad token=zq")
    assert report.title == "Crash: Auth::checkPassword: bad token <removed>"


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ('{"password":"zq horse battery","access_token": "zq.two"}', "zq"),
        (SECRETS[1], "zq"),
        ("serial number: R58ZQ12ABC", "zq"),
        # The issue's title has these with their numbers masked, or cut short.
        ("no route to fe80::1ff:fe23:4567:890a", "fe23"),
        ("open /data/user/0/com.x/files/A ZQ/taxes", "zq"),
        ("with AKIAZQ123456ABCDEFGH", "zq"),
        (f"{'long ' * 12}zq.king@example.com", "zq"),
    ],
)
def test_nothing_private_is_in_a_stored_issues_title_report_or_links(
    project, with_token, text, private
):
    OwnTracker.objects.create(project=project, tracker_url="https://github.com/acme/app")
    message = f"uncaught exception {text}"
    abort = "0000000000001000  /system/lib64/libc.so (abort+8)"
    issue = crash(project, tombstone(abort, "Sync::run", signal=ABORT, message=message)).issue
    assert private in issue.title.lower()
    sent = with_token("read").get(f"/api/v1/issues/{issue.pk}/upstream/").json()
    assert sent["title"].startswith("SIGABRT: Sync::run: uncaught exception")
    assert "title=" in sent["targets"][0]["url"]
    assert private not in unquote(json.dumps(sent)).lower()


def test_the_thread_that_titles_a_weak_issue_stays_at_home():
    crash = stacks.crash("libc.so`abort", signal="SIGABRT", thread_name="sync-alice")
    assert "sync-alice" in sign(crash).title
    assert "alice" not in Report(crash, private_title(crash, Rules.default())).document()
