"""Shells, interpreters, and wrappers that start another command."""

from policies.engine.reading.catalogue.program import Program

PROGRAMS = {
    "sh bash zsh dash ksh ash": Program(
        "source rest",
        "-o -O --rcfile --init-file",
        switches={"-c": "script rest", "-s": "rest", "--version --help": "nothing", "-n": "read nothing"},
        special="shell",
    ),
    "source .": Program("source rest", special="shell", same_shell=True),
    "fish csh tcsh pwsh powershell cmd": Program(special="foreign"),
    "eval": Program("line", same_shell=True),
    "trap": Program("script", special="later", switches={"-p -l": ""}),
    "command builtin": Program("command", switches={"-v -V": ""}, same_shell=True),
    "time coproc": Program("command", "-f --format", {"-o --output": "write"}, same_shell=True, assigns=True),
    "exec": Program("command", "-a"),
    "env": Program("command", "-u --unset", {"-C --chdir": "cd", "-S --split-string": "line"}, assigns=True),
    "sudo doas": Program(
        "command",
        "-u --user -g --group -p --prompt -h --host -C -r -t -T -U",
        {"-D --chdir": "cd"},
        switches={"-e --edit": "edit*", "-l --list": "", "-i -s --login --shell": "command stdin"},
        assigns=True,
    ),
    "su runuser": Program(
        "text*", "-s --shell -g -u", {"-c --command": "script"}, after_dashes="command", special="shell"
    ),
    "timeout gtimeout": Program("text command", "-s --signal -k --kill-after"),
    "nohup setsid busybox chronic unbuffer caffeinate noglob": Program("command"),
    "nice ionice": Program("command", "-n --adjustment -c"),
    "stdbuf": Program("command", "-i -o -e"),
    "taskset": Program("text command"),
    "chroot": Program("text command", remote=True),
    "flock": Program("write command", "-w --timeout -E", {"-c --command": "script"}),
    "strace ltrace": Program("command", "-e -p -s -u", {"-o": "write"}),
    "xvfb-run": Program("command", "-n -s --server-args"),
    "sshpass": Program("command", "-p -d -P", {"-f": "read"}),
    "dotenv cross-env": Program("command", "", {"-e -f": "read"}, assigns=True, after_dashes="command"),
    "direnv": Program(subcommands={"exec": Program("text command")}, depth=1),
    "watch": Program("line", "-n --interval"),
    "script": Program("write command", "", {"-c --command": "script"}),
    "xargs parallel": Program(
        "command",
        "-n --max-args -P --max-procs -L --max-lines -s -d --delimiter -E -j --jobs",
        {"-I -J": "placeholder", "-i --replace": "attached-placeholder", "-a --arg-file": "read"},
        special="xargs",
    ),
    "mise": Program(
        "",
        "-E --env -j --jobs",
        {"-C --cd": "cd"},
        subcommands={
            "exec x": Program("", "", {"-c --command": "script"}, after_dashes="command", powerful=True),
            "run r": Program("rest", powerful=True),
            "install use upgrade": Program(reaches=True),
        },
        depth=1,
    ),
    "python pypy py": Program("read rest", "-W -X", {"-m": "command", "-c": "rest"}, powerful=True),
    "node tsx ts-node": Program(
        "read rest", "-r --require --import --loader", {"-e --eval -p --print": "rest"}, powerful=True
    ),
    "ruby php lua": Program("read rest", "-I", {"-e -r": "rest"}, powerful=True),
    "perl": Program(
        "code rest",
        "-I",
        {"-e -E": "code", "-M -m": "attached"},
        switches={"-n -p": "code read*", "-i": "code edit*"},
        powerful=True,
    ),
    "deno": Program("link", depth=1, powerful=True),
    "java osascript make just task tox nox tmux screen claude codex gemini": Program(powerful=True),
    "pytest": Program(),
    "systemctl launchctl": Program(depth=1),
}
