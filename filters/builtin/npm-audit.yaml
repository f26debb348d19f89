id: npm-audit
label: npm audit
category: package
description: Names each advisory by its id, without the address around it.
match:
  commands: ['npm audit']
steps:
  - replace: '(.*) - https://github\.com/advisories/(GHSA-[\w-]+)'
    with: '\1 \2'
tests:
  - name: one advisory
    command: npm audit
    fails: true
    input: |
      # npm audit report

      qs  <6.7.3
      Severity: high
      qs vulnerable to Prototype Pollution - https://github.com/advisories/GHSA-hrpp-h998-j3pp
      fix available via `npm audit fix`
      node_modules/qs

      1 high severity vulnerability
    expected: |
      # npm audit report

      qs  <6.7.3
      Severity: high
      qs vulnerable to Prototype Pollution GHSA-hrpp-h998-j3pp
      fix available via `npm audit fix`
      node_modules/qs

      1 high severity vulnerability
  - name: no advisory
    command: npm audit
    input: |
      found 0 vulnerabilities
    expected: |
      found 0 vulnerabilities
