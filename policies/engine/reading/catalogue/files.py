"""Programs that work on files and text."""

from policies.engine.reading.catalogue.program import Program

_PATTERN_GIVEN = {"-e --regexp -f --file": "read*"}
_COPY_OPTIONS = {"-t --target-directory": "write"}

PROGRAMS = {
    "echo printf test [ true false : export declare local readonly read unset set cd pushd popd pwd": Program(),
    "basename dirname realpath readlink which type tr seq sleep date expr kill pkill pgrep ps man alias": Program(),
    "cat tac": Program("read*", special="copies"),
    "less more bat wc rev md5 md5sum sha1sum sha256sum sha512sum cksum zcat strings cmp comm": Program("read*"),
    "head tail": Program("read*", "-n --lines -c --bytes --pid"),
    "nl": Program("read*", "-b -n -s -v -w -i"),
    "cut": Program("read*", "-b -c -d -f --bytes --characters --delimiter --fields"),
    "paste column fold fmt expand": Program("read*", "-d -w -c"),
    "shasum": Program("read*", "-a --algorithm"),
    "od hexdump": Program("read*", "-A -t -N -j -n -s -e"),
    "xxd": Program("read write", "-l -s -c -g"),
    "base64": Program("read*", "-w --wrap -b", {"-i --input": "read", "-o --output": "write"}, special="copies"),
    "sort": Program("read*", "-k --key -t --field-separator -S -T", {"-o --output": "write"}),
    "uniq": Program("read write", "-f -s -w"),
    "diff": Program("read*", "-U -C -x --exclude -I -L --label -W"),
    "file": Program("read*", "-m -F"),
    "stat": Program("read*", "-c --format --printf -f"),
    "ls": Program("read*", "-I --ignore -w"),
    "tree": Program("read*", "-L -I -P", {"-o": "write"}),
    "du": Program("read*", "-d --max-depth --exclude -B -t"),
    "grep egrep fgrep zgrep": Program(
        "text read*",
        "-e --regexp -m --max-count -A -B -C -d -D --after-context --before-context --include --exclude --exclude-dir",
        {"-f --file": "read"},
        switches=_PATTERN_GIVEN,
    ),
    "rg ag": Program(
        "text read*",
        "-e --regexp -m --max-count -A -B -C --after-context --before-context --context -g --glob --iglob -t --type "
        "-T --type-not --type-add -r --replace -j --threads -M --max-columns -d --max-depth --max-filesize --color "
        "--sort --sortr -E --encoding",
        {"-f --file": "read", "--pre": "script"},
        switches=_PATTERN_GIVEN | {"--files": "read*"},
    ),
    "fd": Program("text read*", "-e --extension -t --type -d --max-depth -E --exclude", {"-x --exec": "command"}),
    "find": Program(
        "read? read*", switches={"-delete": "delete? delete*"}, clusters=False, special="find", powerful=True
    ),
    "sed gsed": Program(
        "code read*",
        "-l",
        {"-e --expression": "code", "-f --file": "code-file"},
        switches={"-i --in-place": "code edit*"},
    ),
    "awk gawk mawk": Program("code read*", "-F -v", {"-f --file": "code-file"}, powerful=True),
    "jq": Program(
        "code read*",
        "--indent -L",
        {"--arg --argjson": "text text", "--slurpfile --rawfile": "text read", "-f --from-file": "code-file"},
        switches={"--args --jsonargs": ""},
    ),
    "yq": Program("code read*", "-o -p -I", switches={"-i --inplace": "code edit*"}),
    "tee": Program("write*", special="saves"),
    "touch": Program("write*", "-d -t --date", {"-r --reference": "read"}),
    "mkdir mkfifo": Program("write*", "-m --mode"),
    "truncate": Program("write*", "-s --size", {"-r --reference": "read"}),
    "chmod": Program("text write*", switches={"-x -w -r --reference": "write*"}),
    "chown chgrp": Program("text write*"),
    "ln": Program("read write*", "-S --suffix", _COPY_OPTIONS),
    "cp": Program("read* write", "-S --suffix", _COPY_OPTIONS, switches={"-t --target-directory": "read*"}),
    "install": Program("read* write", "-m --mode -o -g", _COPY_OPTIONS, switches={"-t": "read*", "-d": "write*"}),
    "mv": Program("move* write", "-S --suffix", _COPY_OPTIONS, switches={"-t --target-directory": "move*"}),
    "rm rmdir unlink trash rimraf": Program("delete*"),
    "shred": Program("delete*", "-n --iterations -s --size"),
    "dd": Program("dd*", special="saves"),
    "tar": Program(
        "read*",
        "--exclude --strip-components --transform -I",
        {"-f --file": "archive", "-C --directory": "unpack", "-T --files-from": "read"},
        switches={"-x --extract": "extract", "-t --list": "list"},
        special="tar",
    ),
    "zip": Program("write read*", "-x -i -P"),
    "unzip": Program("read", "-x -P", {"-d": "write"}),
    "gzip gunzip bzip2 xz zstd": Program("edit*", "-S", switches={"-c --stdout -l -t": "read*"}),
    "vi vim nvim nano emacs": Program("edit*", "-c -u"),
    "patch": Program("edit", "-p", {"-i --input": "read", "-o --output": "write", "-d": "cd"}, special="saves"),
    "apply_patch applypatch": Program("patch", special="apply_patch"),
    "sqlite3": Program("edit", "-cmd -separator", clusters=False, powerful=True),
}
