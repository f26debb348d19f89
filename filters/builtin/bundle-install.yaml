id: bundle-install
label: Bundler
category: package
description: Lists the gems.
match:
  commands: ['bundle (?:install|update|add)|bundle$']
steps:
  - drop: ['Fetching \S+ \d\S*(?: \(\S+\))?', 'Use `bundle info \[gemname\]` to see .*']
    if: 'Bundle (?:complete|updated)!.*'
  - list: '(?:Using|Installing) (?P<item>\S+ \d\S*)'
tests:
  - name: a passing run
    command: bundle install --local --verbose
    captured: true
    input: |
      Running `bundle install --local --verbose` with bundler 4.0.16
      Don't run Bundler as root. Installing your bundle as root will break this
      application for all non-root users on this machine.
      Resolving dependencies because there's no lockfile
      Resolving dependencies...
      Using bundler 4.0.16
      1:  bundler (4.0.16) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/bundler-4.0.16.gemspec
      Using json 2.18.0
      0:  json (2.18.0) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/json-2.18.0.gemspec
      Using uri 1.1.1
      0:  uri (1.1.1) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/uri-1.1.1.gemspec
      Using date 3.5.1
      1:  date (3.5.1) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/date-3.5.1.gemspec
      Bundle complete! 3 Gemfile dependencies, 3 gems now installed.
      Use `bundle info [gemname]` to see where a bundled gem is installed.
    expected: |
      Running `bundle install --local --verbose` with bundler 4.0.16
      Don't run Bundler as root. Installing your bundle as root will break this
      application for all non-root users on this machine.
      Resolving dependencies because there's no lockfile
      Resolving dependencies...
      Using bundler 4.0.16
      1:  bundler (4.0.16) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/bundler-4.0.16.gemspec
      Using json 2.18.0
      0:  json (2.18.0) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/json-2.18.0.gemspec
      Using uri 1.1.1
      0:  uri (1.1.1) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/uri-1.1.1.gemspec
      Using date 3.5.1
      1:  date (3.5.1) from /usr/local/lib/ruby/gems/4.0.0/specifications/default/date-3.5.1.gemspec
      Bundle complete! 3 Gemfile dependencies, 3 gems now installed.
      Use `bundle info [gemname]` to see where a bundled gem is installed.
  - name: a failing run
    command: bundle install --local --gemfile Old
    fails: true
    captured: true
    input: |
      Don't run Bundler as root. Installing your bundle as root will break this
      application for all non-root users on this machine.
      Could not find gem 'json (= 0.0.1)' in locally installed gems.

      The source contains the following gems matching 'json':
        * json-2.18.0
    expected: |
      Don't run Bundler as root. Installing your bundle as root will break this
      application for all non-root users on this machine.
      Could not find gem 'json (= 0.0.1)' in locally installed gems.

      The source contains the following gems matching 'json':
        * json-2.18.0
  - name: new gems
    command: bundle install
    input: |
      Fetching rack 3.1.8
      Fetching rake 13.2.1
      Installing rack 3.1.8
      Installing rake 13.2.1
      Bundle complete! 2 Gemfile dependencies, 3 gems now installed.
      Use `bundle info [gemname]` to see where a bundled gem is installed.
    expected: |
      Installing {rack 3.1.8, rake 13.2.1}
      Bundle complete! 2 Gemfile dependencies, 3 gems now installed.
