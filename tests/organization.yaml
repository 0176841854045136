# The organization that most tests run in.
#
#   corp ── product ── web
#     │        └────── billing (hold)
#     └──── lab (flag)
organization: {key: corp, name: Corp, timezone: UTC}

tables:
  good-hosts: host
  bad-hosts: host
  test-databases: host
  live-databases: host
  good-operations: operation

zones:
  - key: corp
    name: Corp
    dictionary:
      good-hosts: [docs.example.com, {glob: "*.static.example.com"}]
      bad-hosts: [drop.example.org]
      test-databases: [db-test.example.com]
      live-databases: [db-live.example.com]
      good-operations: [gh issue view]
  - {key: product, name: Product, parent: corp}
  - {key: web, name: Web, parent: product}
  - {key: billing, name: Billing, parent: product, ask: hold}
  - {key: lab, name: Lab, parent: corp, ask: flag}

members:
  - {email: admin@example.com, role: admin, zone: corp}
  - {email: editor@example.com, role: editor, zone: corp}
  - {email: reviewer@example.com, role: reviewer, zone: corp}
  - {email: viewer@example.com, role: viewer, zone: corp}
  - {email: web-editor@example.com, role: editor, zone: web}
  - {email: lab-admin@example.com, role: admin, zone: lab}

aips:
  - key: hosts
    name: Hosts
    zone: corp
    attach: {corp: enforce}
    policies:
      - key: unknown-hosts
        sentence: Agents connect only to hosts that we know.
        when: {verb: network, host: {not_in_table: good-hosts}, not: {program: psql}}
        verdict: ask
        tests:
          - {tool: Bash, input: {command: "curl https://pinned.example.org"}, expect: ask}
      - key: bad-hosts
        sentence: Agents stay away from bad hosts.
        when: {host: {in_table: bad-hosts}}
        verdict: block

  - key: repos
    name: Repositories
    zone: corp
    attach: {product: monitor}
    policies:
      - key: unknown-operations
        sentence: Agents run only the gh operations that we know.
        when: {program: gh, operation: {not_in_table: good-operations}}
        verdict: ask
      - key: hard-reset
        sentence: Agents do not discard work.
        when: {operation: git reset, command: {regex: --hard}}
        verdict: block

  - key: records
    name: Records
    zone: corp
    attach: {corp: enforce}
    policies:
      - key: live-database
        sentence: Agents leave live databases alone.
        when: {program: psql}
        declare:
          name: stage
          question: Which stage does this touch?
          accept: [local, test]
          verified_when: {host: {in_table: test-databases}}
          contradicted_when: {host: {in_table: live-databases}}
      - key: personal-data
        sentence: Agents keep personal data out of chat.
        when: {mcp_server: chat}
        declare: {name: personal-data, question: "Is there personal data in this message?", meaning: true}
