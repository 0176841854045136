import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.engine.effects import FIELDS
from policies.engine.normalize import normalize, normalize_glob


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("host", " Docs.Example.COM. ", "docs.example.com"),
        ("host", "Straße.example", "xn--strae-oqa.example"),
        ("host", "*.example.com", "*.example.com"),
        ("host", "[0:0::1]", "::1"),
        ("host", "2130706433", "127.0.0.1"),
        ("port", "0443", 443),
        ("port", 65535, 65535),
        ("path", "/a//b/../c/", "/a/c"),
        ("path", "$HOME/.ssh/", "~/.ssh"),
        ("path", "D:\\Code\\..\\..\\A", "d:/a"),
        ("package", "PyPI:Acme_Utils[cli]>=2", "pypi:acme-utils"),
        ("package", "npm:@Acme/Fmt@1", "npm:@acme/fmt"),
        ("package", "go:example.com/A@v1", "go:example.com/A"),
        ("program", "C:\\Tools\\Git.EXE", "git"),
        ("operation", "gh  pr\tview", "gh pr view"),
        ("verb", "Run", "run"),
        ("tool", "WebSearch", "websearch"),
        ("secret", True, True),
    ],
)
def test_values(field, value, expected):
    assert normalize(field, value) == expected


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("host", "https://example.com", "without scheme"),
        ("host", "example.com:80", "without scheme"),
        ("host", "a b", "not a host"),
        ("host", None, "is text"),
        ("operation", " ", "empty"),
        ("operation", "?", "could not be read"),
        ("command", "a\0", "NUL"),
        ("port", 65536, "1 to 65535"),
        ("port", 0, "1 to 65535"),
        ("port", True, "a number"),
        ("verb", "fetch", "choose from run"),
        ("location", "home", "choose from workspace"),
        ("package", "left-pad", "needs an ecosystem"),
        ("path", "src/a", "not an absolute path"),
        ("secret", False, "only be true"),
        ("colour", "red", "unknown field"),
    ],
)
def test_what_cannot_be_a_value_is_refused_with_its_cause(field, value, cause):
    with pytest.raises(ValueError, match=cause):
        normalize(field, value)


@pytest.mark.parametrize(
    ("field", "pattern", "expected"),
    [
        ("host", "*.Bücher.Example.", "*.xn--bcher-kva.example"),
        ("path", "*/.env", "*/.env"),
        ("path", "$HOME//Keys/*", "~/Keys/*"),
        ("path", "C:\\Keys\\*", "c:/keys/*"),
        ("package", "pypi:Acme_*", "pypi:acme-*"),
        ("operation", "gh  pr *", "gh pr *"),
    ],
)
def test_globs(field, pattern, expected):
    assert normalize_glob(field, pattern) == expected


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"aZ1./\\~: *_-@[]É。", "..", "C:", "pypi:", "npm:", ".exe"]), max_size=8).map("".join)
)
def test_normalizing_twice_changes_nothing(text):
    for field in FIELDS:
        try:
            once = normalize(field, text)
        except ValueError:
            continue
        assert normalize(field, once) == once
