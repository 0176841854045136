# Policies of the kinds that editors write. Between them they use every field and every operator.
- key: approved-hosts
  when: {verb: network, host: {not_in_table: approved-host}, not: {program: [psql, ping]}}
  verdict: ask
- key: banned-hosts
  when: {any: [{host: {in_table: banned-host}}, {host: {glob: ["*.example.org", "paste*"]}}]}
  verdict: block
- key: odd-ports
  when: {port: {regex: "^[0-9]{4,5}$"}, not: {port: [5432, 8443]}}
  verdict: ask
- key: history
  when:
    any:
      - {operation: git push, command: {regex: " (-f|--force(-with-lease)?)( |$)"}}
      - {operation: git reset, command: {glob: "* --hard*"}}
  verdict: block
- key: dropped-tables
  when: {program: [psql, mysql], command: {regex: '(?i)\b(drop|truncate)\s+table\b'}}
  verdict: block
  fallback: block
- key: outside-changes
  when: {verb: [write, delete], location: outside, not: {path: {under: [/var/cache, ~/.cache]}}}
  verdict: ask
- key: credentials
  when:
    verb: read
    any:
      - path: {under: [~/.ssh, ~/.aws]}
      - path: {glob: ["*/.env", "*.pem"]}
  verdict: block
- key: system-settings
  when: {tool: write, path: {under: /etc, glob: "*.conf"}}
  verdict: block
- key: listed-files
  when: {location: workspace, path: {in_table: banned-path}}
  verdict: ask
- key: packages
  when: {package: {not_in_table: approved-package}, not: {package: {glob: ["pypi:acme-*", "npm:@acme/*"]}}}
  verdict: ask
- key: servers
  when: {all: [{mcp_server: {not_in_table: approved-mcp_server}}, {not: {operation: {regex: "/(get|list)_"}}}]}
  verdict: ask
- key: secrets-out
  when: {secret: true, verb: network}
  verdict: block
- key: other-tools
  when: {tool: [task, fetch]}
  verdict: ask
- key: windows
  when: {verb: write, path: {under: 'C:\Windows'}}
  verdict: block
- key: databases
  when: {verb: run, program: [psql, mysql]}
  declare:
    name: environment
    question: Which environment is this?
    accept: [development, staging]
    verified_when: {host: {in_table: approved-host}}
    contradicted_when: {host: {in_table: banned-host}}
- key: deployments
  when: {program: ssh}
  fallback: block
  declare:
    name: environment
    question: Which environment is this?
    accept: [staging]
    verified_when: {host: {glob: "db*"}}
    contradicted_when: {port: 8443}
- key: mail
  when: {operation: mail/send}
  declare: {name: customer-data, question: Does this hold customer data, meaning: true}
