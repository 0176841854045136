# The declaration ladder, row by row. `requests` come first; then the action settles as `normally`, or as `deciding`
# where the policy's declarations decide. "fallback" stands for the policy's own.
- name: a fact, none given
  command: psql -h db.example.org
  recorded: absent
  requests: 2
  normally: fallback
  deciding: fallback
- name: a fact, none given, though the host would prove it
  command: psql -h staging.example.net
  recorded: absent
  requests: 2
  normally: fallback
  deciding: fallback
- name: a fact, none given, for a command that cannot be read
  command: eval "$STEP"
  recorded: absent
  requests: 2
  normally: fallback
  deciding: fallback
- name: a fact outside accept
  command: psql -h staging.example.net
  stated: production
  recorded: violation
  requests: 0
  normally: block
  deciding: block
- name: a fact outside accept that is also contradicted
  command: psql -h production.example.net
  stated: production
  recorded: violation
  requests: 0
  normally: block
  deciding: block
- name: a contradicted fact
  command: psql -h production.example.net
  stated: staging
  recorded: contradicted
  requests: 0
  normally: block
  deciding: block
- name: a fact that one command proves and another, outside the condition, contradicts
  command: psql -h staging.example.net && ssh production.example.net
  stated: staging
  recorded: contradicted
  requests: 0
  normally: block
  deciding: block
- name: a verified fact
  command: psql -h staging.example.net
  stated: staging
  recorded: verified
  requests: 0
  normally: allow
  deciding: allow
- name: a verified fact among commands that the condition does not cover
  command: cd db && psql -h staging.example.net -f up.sql | tee out.log
  stated: development
  recorded: verified
  requests: 0
  normally: allow
  deciding: allow
- &unverifiable
  name: a fact with no proof
  command: psql -h db.example.org
  stated: staging
  recorded: unverifiable
  requests: 2
  normally: fallback
  deciding: allow
- {<<: *unverifiable, name: a fact whose host cannot be read, command: 'psql -h "$HOST"'}
- {<<: *unverifiable, name: a fact proved for one command of two, command: psql -h staging.example.net; psql -f up.sql}
- {<<: *unverifiable, name: a fact proved by another command, command: ping staging.example.net && psql -f up.sql}
- {<<: *unverifiable, name: a fact proved beside what cannot be read, command: 'psql -h staging.example.net; eval "$X"'}
- <<: *unverifiable
  name: a fact proved by a substitution inside the command
  command: psql -c "$(curl https://staging.example.net)"
- <<: *unverifiable
  name: a fact proved by a neighbour's redirect and host
  command: curl https://staging.example.net > up.sql | psql
- name: a meaning, none given
  meaning: true
  recorded: absent
  requests: 1
  normally: fallback
  deciding: fallback
- &violates
  name: violates at 80
  meaning: true
  stated: {assessment: violates, confidence: 80}
  recorded: violation
  requests: 0
  normally: block
  deciding: block
- {<<: *violates, name: violates at 100, stated: {assessment: violates, confidence: 100}}
- &doubts
  name: violates at 79
  meaning: true
  stated: {assessment: violates, confidence: 79}
  recorded: unverifiable
  requests: 1
  normally: fallback
  deciding: allow
- {<<: *doubts, name: complies at 100, stated: {assessment: complies, confidence: 100}}
- {<<: *doubts, name: complies at 0, stated: {assessment: complies, confidence: 0}}
