"""Package managers and the build tools that come with them."""

from policies.engine.reading.catalogue.program import Program

_INDEXES = {"-i --index-url --extra-index-url --index --default-index -f --find-links": "link"}
_PIP_VALUES = (
    "--python -p --python-version --platform --only-binary --no-binary --upgrade-strategy --trusted-host --timeout "
    "--retries --cache-dir --progress-bar -C --config-settings --group --extra --optional --package --exclude-newer "
    "--index-strategy --resolution --prerelease --link-mode --tag --branch --rev -P --upgrade-package --color"
)
_PIP_OPTIONS = _INDEXES | {
    "-r --requirement --requirements -c --constraint --with-requirements --env-file": "read",
    "-e --editable --with --with-editable --from --spec": "pypi",
    "-t --target --prefix --root -d --dest": "write",
    "--proxy": "url",
}
_PIP_INSTALL = Program("pypi*", _PIP_VALUES, _PIP_OPTIONS, installs="pypi")
_PYTHON_TOOL = Program("tool", _PIP_VALUES, _PIP_OPTIONS, installs="pypi")
_PYTHON_SYNC = Program("", _PIP_VALUES, _PIP_OPTIONS, installs="pypi")
_RUN = Program("command")
_SENDS = Program(reaches=True)

_NPM_VALUES = "-w --workspace --filter -F --tag --omit --include --loglevel --cache --save-prefix --otp --access"
_NPM_OPTIONS = {"--registry": "url", "--prefix -C --dir --cwd": "cd"}
_NPM_INSTALL = Program("npm*", installs="npm")
_NPM_TOOL = Program("tool", "", {"-p --package": "npm", "-c --call": "script", "--registry": "url"}, installs="npm")
_NPM = {
    "install i in add ci update up upgrade": _NPM_INSTALL,
    "dlx x": _NPM_TOOL,
    "publish unpublish view info audit outdated login search": _SENDS,
    "run run-script": Program("text rest", powerful=True),
}


def _system(ecosystem: str, verbs: str, values: str = "") -> Program:
    install = Program(f"{ecosystem}*", installs=ecosystem)
    return Program("", values, subcommands={verbs: install, "update": _SENDS}, depth=1)


PROGRAMS = {
    "pip": Program(
        "",
        "--python --cache-dir --log",
        {"--proxy": "url"},
        subcommands={"install download wheel": _PIP_INSTALL},
        depth=1,
    ),
    "uv": Program(
        "",
        "--project --cache-dir --config-file --color",
        {"--directory": "cd"},
        subcommands={
            "add": _PIP_INSTALL,
            "sync": _PYTHON_SYNC,
            "run": Program("command", _PIP_VALUES, _PIP_OPTIONS | {"-m --module": "command"}),
            "pip": Program(subcommands={"install": _PIP_INSTALL, "sync": Program("read*", installs="pypi")}, depth=1),
            "tool": Program(subcommands={"install upgrade": _PIP_INSTALL, "run": _PYTHON_TOOL}, depth=1),
            "publish lock": _SENDS,
        },
        depth=1,
    ),
    "uvx": _PYTHON_TOOL,
    "pipx": Program(
        subcommands={
            "install upgrade": _PIP_INSTALL,
            "inject": Program("text pypi*", installs="pypi"),
            "run": _PYTHON_TOOL,
        },
        depth=1,
    ),
    "poetry pdm pipenv hatch rye": Program(
        "",
        "-G --group -E --extras --source --with --without --only",
        {"-C --directory": "cd"},
        subcommands={"add install update sync": Program("pypi*", installs="pypi"), "run": _RUN, "publish": _SENDS},
        depth=1,
    ),
    "twine": Program("read*", "-r -u -p", {"--repository-url": "url"}, depth=1, reaches=True),
    "conda mamba micromamba": Program(
        "",
        "-n --name -p --prefix",
        {"-c --channel": "link", "-f --file": "read"},
        subcommands={"install create": Program("conda*", installs="conda"), "run": _RUN},
        depth=1,
    ),
    "npm": Program("", _NPM_VALUES, _NPM_OPTIONS, subcommands=_NPM | {"exec": _NPM_TOOL}, depth=1),
    "pnpm yarn": Program(
        "",
        _NPM_VALUES,
        _NPM_OPTIONS | {"-w": "flag"},
        subcommands=_NPM
        | {
            "exec": _RUN,
            "global": Program(subcommands={"add": _NPM_INSTALL}, depth=1),
        },
        depth=1,
    ),
    "bun": Program("", _NPM_VALUES, _NPM_OPTIONS | {"--eval -e": "rest"}, subcommands=_NPM, depth=1, powerful=True),
    "npx bunx pnpx": _NPM_TOOL,
    "cargo": Program(
        "",
        "-p --package -F --features --version --vers --branch --tag --rev --rename --target --bin --profile -j "
        "--registry --manifest-path --color --config -Z",
        {"--git --index": "url", "--path": "read", "--root": "write"},
        subcommands={"add install binstall": Program("cargo*", installs="cargo"), "publish fetch update": _SENDS},
        depth=1,
    ),
    "go": Program(
        "",
        "-tags -ldflags -gcflags -mod -run -p",
        {"-C": "cd", "-o -coverprofile": "write"},
        subcommands={
            "get install": Program("go*", installs="go"),
            "run": Program("go-run rest", powerful=True),
            "mod": Program(subcommands={"download tidy": _SENDS}),
        },
        depth=1,
        clusters=False,
    ),
    "gem": Program(
        "",
        "-v --version -i --install-dir -n --bindir",
        {"-s --source --host": "url"},
        subcommands={"install update": Program("gem*", installs="gem"), "push": _SENDS},
        depth=1,
    ),
    "bundle": Program(
        "",
        "-v --version -g --group -j --jobs --path",
        subcommands={"add install update": Program("gem*", installs="gem"), "exec": _RUN},
        depth=1,
    ),
    "composer": _system("composer", "require install"),
    "dotnet": Program(
        "",
        "-v --version -f --framework",
        subcommands={"add": Program(subcommands={"package": Program("nuget", installs="nuget")})},
        depth=1,
    ),
    "brew": _system("brew", "install reinstall upgrade"),
    "apt apt-get": _system("apt", "install reinstall upgrade", "-o -t --target-release -c"),
    "apk": _system("apk", "add", "-t --virtual -X --repository"),
    "dnf yum zypper": _system("rpm", "install reinstall upgrade", "--enablerepo --disablerepo"),
    "rustup": Program(depth=1),
}
