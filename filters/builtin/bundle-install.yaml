id: bundle-install
label: Bundler
category: package
description: Lists the gems on one line.
match:
  commands: ['bundle (?:install|update|add)|bundle$']
  patterns: ['Bundle (?:complete|updated)!']
steps:
  - drop: 'Fetching \S+ \d\S*(?: \(\S+\))?'
    if: 'Bundle (?:complete|updated)!.*'
  - fold: '(?P<verb>Using|Installing) (?P<item>\S+ \d\S*)'
    as: '{verb} {items}'
  - drop: 'Use `bundle info \[gemname\]` to see .*'
tests:
  - name: an install
    command: bundle install
    input: |
      Using rake 13.2.1
      Using json 2.7.2
      Using rack 3.1.3
      Fetching puma 6.4.2
      Installing puma 6.4.2 with native extensions
      Bundle complete! 2 Gemfile dependencies, 4 gems now installed.
      Use `bundle info [gemname]` to see where a bundled gem is installed.
    expected: |
      Using rake 13.2.1, json 2.7.2, rack 3.1.3
      Installing puma 6.4.2 with native extensions
      Bundle complete! 2 Gemfile dependencies, 4 gems now installed.
