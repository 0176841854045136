"""Programs that reach other machines, and database clients."""

from policies.engine.reading.catalogue.program import Program

_SSH_OPTIONS = {"-i -F": "read", "-J": "host", "-o": "ssh-option"}
_POSTGRES = {"-h --host": "host", "-p --port": "port", "-d --dbname": "database"}
_POSTGRES_VARIABLES = {"PGHOST": "host", "PGHOSTADDR": "host", "PGPORT": "port"}

PROGRAMS = {
    "curl": Program(
        "url*",
        "-X --request -A --user-agent -e --referer -u --user -U --proxy-user -m --max-time --connect-timeout -w "
        "--write-out -r --range -C --continue-at -y -Y -z -t -P -Q --quote --retry --retry-delay --retry-max-time "
        "--max-redirs --max-filesize --limit-rate --speed-limit --speed-time --data-raw --form-string --url-query "
        "--oauth2-bearer --aws-sigv4 --noproxy --interface --local-port --ciphers --tls-max --proto --proto-redir "
        "--proto-default --cert-type --key-type --pass --pinnedpubkey --proxy-header --request-target --variable "
        "--keepalive-time --expect100-timeout --parallel-max --rate --mail-from --mail-rcpt --time-cond -b --cookie "
        "--unix-socket --abstract-unix-socket --dns-servers --create-file-mode",
        {
            "--url -x --proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname --doh-url": "url",
            "-o --output --output-dir -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr": "write",
            "--etag-save": "write",
            "-T --upload-file --cacert --capath -E --cert --key --netrc-file --etag-compare": "read",
            "-d --data --data-binary --data-ascii --json -H --header": "data",
            "-F --form": "form",
            "--data-urlencode": "field",
            "-K --config": "addresses",
            "--resolve --connect-to": "rerouted",
        },
        reaches=True,
        powerful=True,
    ),
    "wget": Program(
        "url*",
        "-t --tries -T --timeout -w --wait --waitretry -U --user-agent --header --user --password --http-user "
        "--http-password --post-data --body-data --method --referer -l --level -A --accept -R --reject -D --domains "
        "-I -X -Q -e --execute --limit-rate --cut-dirs --progress --max-redirect --read-timeout --connect-timeout",
        {
            "-O --output-document -o --output-file -a --append-output -P --directory-prefix --save-cookies": "write",
            "--post-file --body-file --load-cookies --ca-certificate --certificate --private-key": "read",
            "-i --input-file": "addresses",
            "-nc -nd -nH -np -nv": "flag",
        },
        reaches=True,
        powerful=True,
    ),
    "http https xh": Program(
        "url field*",
        "-a --auth -A --auth-type --timeout -p --print --session --verify --pretty",
        {"-o --output": "write"},
        subcommands={"GET POST PUT PATCH DELETE HEAD OPTIONS get post put patch delete": Program("url field*")},
        powerful=True,
    ),
    "ssh autossh mosh": Program(
        "host line",
        "-l -b -B -c -D -e -m -M -O -Q -S -w",
        _SSH_OPTIONS | {"-p": "port", "-E": "write", "-L -R": "forward", "-W": "host", "-M": "flag"},
        reaches=True,
        remote=True,
    ),
    "scp": Program("from* to", "-c -l -S", _SSH_OPTIONS | {"-P": "port"}),
    "sftp": Program("server", "-c -l -S -B -R", _SSH_OPTIONS | {"-P": "port", "-b": "read"}),
    "ssh-copy-id ssh-keyscan": Program("host*", "-t -T", _SSH_OPTIONS | {"-p": "port"}),
    "ssh-keygen": Program("", "-t -b -C -N -P", {"-f": "edit"}),
    "ssh-add": Program("read*", "-t"),
    "rsync": Program(
        "from* to",
        "-e --rsh --exclude --include -f --filter --rsync-path --bwlimit --timeout --chmod --chown --max-size "
        "--min-size --info --link-dest --backup-dir --suffix",
        {"--exclude-from --include-from --files-from --password-file": "read", "--port": "port", "--log-file": "write"},
        switches={"--delete --delete-after --delete-before --delete-during": "from* mirror"},
    ),
    "nc ncat netcat": Program(
        "host port",
        "-w -p -s -i -q -X",
        {"-x --proxy": "host", "-e -c --exec --sh-exec": "script"},
        switches={"-l --listen -U": ""},
        reaches=True,
        powerful=True,
    ),
    "socat": Program("socket*", reaches=True, powerful=True),
    "telnet ftp": Program("host port", "-l"),
    "ping traceroute tracepath mtr whois": Program("host", "-c -i -I -s -t -w -W -m -p -q"),
    "dig nslookup host": Program("nameserver*", "-t -c -p -b", {"-x": "host"}, reaches=True),
    "nmap": Program("host*", "-p --script --top-ports", {"-iL": "addresses", "-oN -oX -oG": "write"}, clusters=False),
    "openssl": Program(
        "",
        options={"-connect -proxy": "host", "-in -key -inkey -CAfile": "read", "-out -keyout": "write"},
        depth=1,
        clusters=False,
    ),
    "psql": Program(
        "database",
        "-c --command -U --username -v --set --variable -F -R -P --pset -T",
        _POSTGRES | {"-f --file": "read", "-o --output -L --log-file": "write"},
        environment=_POSTGRES_VARIABLES,
        reaches=True,
        powerful=True,
    ),
    "pg_dump pg_dumpall pg_isready createdb dropdb": Program(
        "database",
        "-U --username -F --format -t --table -T -n --schema -N -j --jobs -O -E -Z",
        _POSTGRES | {"-f --file": "write", "-O": "flag"},
        environment=_POSTGRES_VARIABLES,
        reaches=True,
    ),
    "pg_restore": Program(
        "read", "-U --username -F -t -n -j", _POSTGRES, environment=_POSTGRES_VARIABLES, reaches=True
    ),
    "mysql mariadb mysqldump mysqladmin": Program(
        "",
        "-u --user -e --execute -D --database -S --socket",
        {"-h --host": "host", "-P --port": "port", "-p": "attached", "--defaults-file": "read"},
        environment={"MYSQL_HOST": "host", "MYSQL_TCP_PORT": "port"},
        reaches=True,
        powerful=True,
    ),
    "redis-cli valkey-cli": Program(
        "rest", "-a --pass --user -n -r -i -s", {"-h": "host", "-p": "port", "-u": "url"}, reaches=True, powerful=True
    ),
    "mongo mongosh mongodump mongorestore": Program(
        "database",
        "-u --username -p --password --eval -d --db --authenticationDatabase",
        {"-h --host": "host", "--port": "port", "--uri": "database"},
        reaches=True,
        powerful=True,
    ),
    "alembic": Program("", "-x -n", {"-c --config": "read"}, depth=1),
}
